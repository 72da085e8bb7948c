// Difference compositing in premultiplied sRGB, with coverage and occlusion from a supersampled
// G-buffer.
#include "tools/figure/strobe_composite.h"

#include "core/model/pixel.h"
#include "render/post/postprocess.h"

DECLARE_KERNEL(GBufferKernel, gbuffer_trace);

// G-buffer samples per pixel side, for coverage.
enum { SUPERSAMPLING = 2, SAMPLES = SUPERSAMPLING * SUPERSAMPLING, TILE_SIDE = 32 };

// Ghosts are faint, so they need few samples. Indexed by RenderMode.
static const int MAX_GHOST_SAMPLES[] = {4, 2};

#define MIN_GHOST_OPACITY 0.2
#define MAX_GHOST_OPACITY 0.68

// Scales a ghost's opacity where it is in front of a body at the last time.
#define OVERLAP_OPACITY 0.35f

// A body that moves less than this fraction of its diameter leaves no ghost.
#define MIN_DISPLACEMENT 0.04

#define NO_BODY UINT32_MAX

typedef struct {
    uint32_t id; // of a dynamic body, or NO_BODY
    float depth;
} IdSample;

// sRGB with premultiplied alpha.
typedef struct {
    float values[4];
} PremultipliedPixel;

typedef struct {

    const FigureRun *figure_run;
    const FrameScene *frame_scene;
    const Image *layer;
    Isa isa;
    PremultipliedPixel *result;
    Image background;   // the scene with only its fixed bodies
    IdSample *last_ids; // at the last time, for each sample of each pixel
    float opacity;
} Compositor;

double strobe_composite_opacity(size_t index, size_t count) {
    double fraction = count > 2 ? (double)index / (double)(count - 2) : 0.5;
    return index + 1 == count
               ? 1
               : MIN_GHOST_OPACITY + (MAX_GHOST_OPACITY - MIN_GHOST_OPACITY) * fraction;
}

static PremultipliedPixel read_pixel(const Image *image, size_t index) {
    PremultipliedPixel pixel = {{0, 0, 0, 1}};
    size_t channels = (size_t)image->channels;
    for (size_t k = 0; k < channels; k++)
        pixel.values[k] =
            (float)image_value(image, index * channels + k) / (image->is_16bit ? 65535.f : 255.f);
    for (int k = 0; k < 3; k++)
        pixel.values[k] *= pixel.values[3];
    return pixel;
}

static PremultipliedPixel *read_pixels(const Image *image) {
    size_t count = (size_t)image->width * (size_t)image->height;
    PremultipliedPixel *pixels = memory_new(count, sizeof *pixels);
    for (size_t i = 0; i < count; i++)
        pixels[i] = read_pixel(image, i);
    return pixels;
}

static void write_pixels(const PremultipliedPixel *pixels, const Image *format, Image *image) {
    size_t channels = (size_t)format->channels;
    image_reshape(image, format->width, format->height, format->channels);
    for (size_t i = 0; i < (size_t)format->width * (size_t)format->height; i++) {
        double alpha = scalar_clamp(pixels[i].values[3], 0, 1);
        for (size_t k = 0; k < channels; k++) {
            double value = k == 3 ? alpha : alpha > 0 ? pixels[i].values[k] / alpha : 1;
            image->pixels.items[i * channels + k] =
                (uint8_t)lround(255 * scalar_clamp(value, 0, 1));
        }
    }
}

// Ids past the model's bodies are joint geometry.
static IdSample id_sample_at(const Compositor *compositor, SampleRect samples,
                             const GBufferSample *gbuffer, int x, int y, int sample) {
    const Model *model = &compositor->figure_run->run.desc.model;
    const GBufferSample *hit =
        &gbuffer[(y * SUPERSAMPLING + sample / SUPERSAMPLING - samples.top) * samples.width +
                 x * SUPERSAMPLING + sample % SUPERSAMPLING - samples.left];
    uint32_t id = hit->body < 0 ? NO_BODY : compositor->frame_scene->shadings.items[hit->body].id;
    return (IdSample){
        id < model->bodies.count && body_is_scenery(&model->bodies.items[id]) ? NO_BODY : id,
        hit->depth};
}

static size_t pixel_index(const Compositor *compositor, int x, int y) {
    return (size_t)y * (size_t)compositor->layer->width + (size_t)x;
}

static void store_ids(void *context, SampleRect pixels, SampleRect samples,
                      const GBufferSample *gbuffer) {
    const Compositor *compositor = context;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        for (int x = pixels.left; x < pixels.left + pixels.width; x++)
            for (int i = 0; i < SAMPLES; i++)
                compositor->last_ids[SAMPLES * pixel_index(compositor, x, y) + (size_t)i] =
                    id_sample_at(compositor, samples, gbuffer, x, y, i);
}

// The layer is a ghost with this coverage over the background, so its difference from the
// background holds the ghost and its shadow. Shadows multiply, so that many of them do not go
// black.
static void blend_pixel(PremultipliedPixel *result, PremultipliedPixel layer,
                        PremultipliedPixel background, float coverage, float opacity) {
    bool is_opaque = result->values[3] > 0.999f && background.values[3] > 0.999f;
    float transparency = 1 - result->values[3], background_transparency = 1 - background.values[3];
    for (int k = 0; k < 4; k++) {
        float current = result->values[k], delta = layer.values[k] - background.values[k],
              fraction = 1;
        if (is_opaque && delta < 0 && current < background.values[k])
            fraction = current / background.values[k];
        else if (k == 3 && delta > 0 && transparency < background_transparency)
            fraction = transparency / background_transparency;
        delta *= coverage + (1 - coverage) * fraction;
        result->values[k] =
            current + opacity * (delta + coverage * (background.values[k] - current));
    }
}

// A ghost is blended over the bodies behind it, but never over its own last pose.
static void blend_tile(const Compositor *compositor, SampleRect pixels, SampleRect samples,
                       const GBufferSample *gbuffer) {
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        for (int x = pixels.left; x < pixels.left + pixels.width; x++) {
            size_t index = pixel_index(compositor, x, y);
            float covered = 0, visible = 0, uncovered = 0;
            for (int i = 0; i < SAMPLES; i++) {
                IdSample ghost = id_sample_at(compositor, samples, gbuffer, x, y, i);
                IdSample last = compositor->last_ids[SAMPLES * index + (size_t)i];
                bool is_uncovered = last.id == NO_BODY, has_ghost = ghost.id != NO_BODY;
                covered += (float)has_ghost;
                bool is_in_front = ghost.id != last.id && ghost.depth < last.depth;
                visible += !has_ghost ? 0 : is_uncovered ? 1 : is_in_front ? OVERLAP_OPACITY : 0;
                uncovered += (float)is_uncovered;
            }
            blend_pixel(&compositor->result[index], read_pixel(compositor->layer, index),
                        read_pixel(&compositor->background, index), covered / SAMPLES,
                        compositor->opacity *
                            (covered > 0 ? visible / covered : uncovered / SAMPLES));
        }
}

static bool differs_from_background(const Compositor *compositor, SampleRect pixels) {
    size_t size = image_row_bytes(compositor->layer) / (size_t)compositor->layer->width;
    size_t start = size * (size_t)pixels.left;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        if (memcmp(image_row(compositor->layer, y) + start,
                   image_row(&compositor->background, y) + start, size * (size_t)pixels.width) != 0)
            return true;
    return false;
}

static void blend_rows(void *context, PoolRange rows) {
    const Compositor *compositor = context;
    GBufferSample *gbuffer = memory_new((size_t)TILE_SIDE * TILE_SIDE * SAMPLES, sizeof *gbuffer);
    int width = compositor->layer->width;
    for (int left = 0; left < width; left += TILE_SIDE) {
        SampleRect pixels = {left, (int)rows.first,
                             width - left < TILE_SIDE ? width - left : TILE_SIDE,
                             (int)(rows.end - rows.first), 1};
        SampleRect samples = {SUPERSAMPLING * pixels.left, SUPERSAMPLING * pixels.top,
                              SUPERSAMPLING * pixels.width, SUPERSAMPLING * pixels.height,
                              SUPERSAMPLING};
        if (!differs_from_background(compositor, pixels))
            continue;
        gbuffer_trace[compositor->isa](compositor->frame_scene, samples, gbuffer);
        blend_tile(compositor, pixels, samples, gbuffer);
    }
    free(gbuffer);
}

static bool has_moved(const Body *body, const BodyState *from, const BodyState *to) {
    double radius = shape_bounding_radius(body_state_shape(from, body));
    double displacement =
        vec3_distance(from->pose.position, to->pose.position) + fabs(from->radius - to->radius);
    for (int axis = 0; body->shape.kind != SHAPE_SPHERE && axis < 2; axis++)
        displacement += radius * vec3_distance(quat_rotate(from->pose.orientation, vec3_axis(axis)),
                                               quat_rotate(to->pose.orientation, vec3_axis(axis)));
    return displacement > 2 * MIN_DISPLACEMENT * radius;
}

// Keeps the scenery, and the selected bodies that have moved by the next time. Returns the
// count of the latter, which is 0 if `next` is NULL.
static size_t keep_ghosts(const Compositor *compositor, Frame *frame, const Frame *next) {
    const Model *model = &compositor->figure_run->run.desc.model;
    size_t kept = 0, ghosts = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState state = frame->states.items[i];
        const Body *body = &model->bodies.items[state.id];
        const BodyState *later = next ? frame_find(next, state.id) : NULL;
        bool is_ghost = next && !body_is_scenery(body) &&
                        body_selection_has(&compositor->figure_run->selection, model, state.id) &&
                        (!later || has_moved(body, &state, later));
        ghosts += is_ghost;
        if (is_ghost || body_is_scenery(body))
            frame->states.items[kept++] = state;
    }
    frame->states.count = kept;
    return ghosts;
}

static bool blend_ghosts(Compositor *compositor, PanelRenderer *renderer, const View *view,
                         Error *error) {
    const TimeSelection *times = &compositor->figure_run->times;
    const ExecContext *exec = renderer->exec;
    FrameRenderer *frame_renderer = &renderer->frame_renderer;
    Interpolator current = {0}, next = {0};
    bool ok = interpolator_read_time(&current, &compositor->figure_run->run,
                                     times->items[times->count - 1].time, error);
    if (ok) {
        keep_ghosts(compositor, &current.frame, NULL);
        frame_renderer_trace(frame_renderer, &renderer->movie_context, view, &current.frame,
                             &renderer->image);
        image_copy(&compositor->background, &renderer->image);
        compositor->frame_scene = &frame_renderer->frame_scene;
        compositor->layer = &renderer->image;
    }
    for (size_t i = 0; ok && i + 1 < times->count; i++) {
        ok = interpolator_read_time(&current, &compositor->figure_run->run, times->items[i].time,
                                    error) &&
             interpolator_read_time(&next, &compositor->figure_run->run, times->items[i + 1].time,
                                    error) &&
             progress_update(exec->progress, "rendering", (long)i + 1, (long)times->count, error);
        if (!ok || !keep_ghosts(compositor, &current.frame, &next.frame))
            continue;
        frame_renderer_trace(frame_renderer, &renderer->movie_context, view, &current.frame,
                             &renderer->image);
        compositor->opacity = (float)strobe_composite_opacity(i, times->count);
        pool_run_ranges(exec->cpu.pool, (size_t)compositor->layer->height, TILE_SIDE, blend_rows,
                        compositor);
    }
    interpolator_free(&current);
    interpolator_free(&next);
    return ok && progress_update(exec->progress, "rendering", (long)times->count,
                                 (long)times->count, error);
}

bool strobe_composite(PanelRenderer *renderer, const FigureRun *figure_run, size_t run_index,
                      Image *composite, Error *error) {
    panel_renderer_select(renderer, run_index);
    if (!panel_renderer_render(renderer, figure_run->times.items[figure_run->times.count - 1].time,
                               error))
        return false;
    const Image *last = &renderer->image;
    Compositor compositor = {figure_run, &renderer->frame_renderer.frame_scene, last,
                             renderer->exec->cpu.isa, read_pixels(last)};
    compositor.last_ids =
        memory_new((size_t)last->width * (size_t)last->height, SAMPLES * sizeof(IdSample));
    gbuffer_visit(renderer->exec->cpu, compositor.frame_scene, SUPERSAMPLING, 0, store_ids,
                  &compositor);

    // Only the last time is dithered.
    Run ghost_run = figure_run->run;
    RenderSettings *render = &ghost_run.desc.scene.render;
    int max_samples = MAX_GHOST_SAMPLES[render->mode];
    render->samples = render->samples < max_samples ? render->samples : max_samples;
    render->dither = SWITCH_OFF;
    PanelRenderer ghost_renderer = {renderer->exec};
    movie_context_init(&ghost_renderer.movie_context, &ghost_run, renderer->movie_context.animation,
                       renderer->exec->cpu);
    bool ok =
        blend_ghosts(&compositor, &ghost_renderer, &renderer->frame_renderer.builder.view, error);

    panel_renderer_close(&ghost_renderer);
    if (ok)
        write_pixels(compositor.result, last, composite);
    free(compositor.result);
    free(compositor.background.pixels.items);
    free(compositor.last_ids);
    return ok;
}
