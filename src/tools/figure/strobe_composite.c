// Difference compositing in premultiplied sRGB, with coverage and occlusion from a supersampled
// G-buffer.
#include "tools/figure/strobe_composite.h"

#include "run/modifiers/filter.h"
#include "tools/figure/ghost_layer.h"

// Ghosts are faint, so at full size they need few samples. Indexed by RenderMode.
static const int MAX_GHOST_SAMPLES[] = {4, 2};

// In an image this large, they are traced at half size, unless it has more than default quality.
enum { MIN_HALVED_PIXELS = 500000, MAX_HALVED_SAMPLES = 4 };

#define MIN_GHOST_OPACITY 0.2
#define MAX_GHOST_OPACITY 0.68

// Scales a ghost's opacity where it is in front of a body at the last time.
#define OVERLAP_OPACITY 0.35f

// A body that moves less than this fraction of its diameter leaves no ghost.
#define MIN_DISPLACEMENT 0.04

typedef struct {
    const FigureRun *figure_run;
    const FrameScene *last_scene;
    int width, height;
    FloatRgba *result;
    IdSample *last_ids; // at the last time, for each sample of each pixel
    float opacity;
} Compositor;

double strobe_composite_opacity(size_t index, size_t count) {
    double fraction = count > 2 ? (double)index / (double)(count - 2) : 0.5;
    return index + 1 == count
               ? 1
               : MIN_GHOST_OPACITY + (MAX_GHOST_OPACITY - MIN_GHOST_OPACITY) * fraction;
}

static FloatRgba *read_pixels(const Image *image) {
    size_t count = (size_t)image->width * (size_t)image->height;
    FloatRgba *pixels = memory_new(count, sizeof *pixels);
    for (size_t i = 0; i < count; i++)
        pixels[i] = pixel_load(image, i);
    return pixels;
}

static void write_pixels(const FloatRgba *pixels, const Image *format, Image *image) {
    size_t channels = (size_t)format->channels;
    image_reshape(image, format->width, format->height, format->channels);
    for (size_t i = 0; i < (size_t)format->width * (size_t)format->height; i++) {
        double alpha = scalar_clamp(pixels[i].values[3], 0, 1);
        for (size_t k = 0; k < channels; k++) {
            double value = k == 3 ? alpha : alpha > 0 ? pixels[i].values[k] / alpha : 1;
            image->pixels.items[i * channels + k] =
                (uint8_t)(255 * scalar_clamp(value, 0, 1) + 0.5);
        }
    }
}

static void store_ids(void *context, const GBuffer *gbuffer) {
    const Compositor *compositor = context;
    SampleRect tile = gbuffer->pixels;
    for (int y = tile.top; y < tile.top + tile.height; y++)
        for (int x = tile.left; x < tile.left + tile.width; x++)
            ghost_samples_read(
                compositor->last_scene, gbuffer, GHOST_SUPERSAMPLING * x, GHOST_SUPERSAMPLING * y,
                compositor->last_ids +
                    GHOST_SAMPLES * ((size_t)y * (size_t)compositor->width + (size_t)x));
}

// The layer is a ghost with this coverage over the background, so its difference from the
// background holds the ghost and its shadow. Shadows multiply, so that many of them do not go
// black.
static void blend_pixel(FloatRgba *result, const GhostPixel *ghost, float coverage, float opacity) {
    const float *background = ghost->background.values;
    FloatRgba current = *result;
    bool is_opaque = current.values[3] > 0.999f && background[3] > 0.999f;
    // The share of the background that earlier shadows have left, as a quotient.
    float left[4], whole[4], delta[4];
    for (int k = 0; k < 4; k++) {
        delta[k] = ghost->color.values[k] - background[k];
        bool is_shadowed = is_opaque & (delta[k] < 0) & (current.values[k] < background[k]);
        left[k] = is_shadowed ? current.values[k] : 1;
        whole[k] = is_shadowed ? background[k] : 1;
    }
    if (delta[3] > 0 && current.values[3] > background[3] && background[3] < 1) {
        left[3] = 1 - current.values[3];
        whole[3] = 1 - background[3];
    }
    for (int k = 0; k < 4; k++)
        result->values[k] =
            current.values[k] +
            opacity * (delta[k] * (coverage + (1 - coverage) * (left[k] / whole[k])) +
                       coverage * (background[k] - current.values[k]));
}

// A ghost is blended over the bodies behind it, but never over its own last pose.
static void blend_pixels(void *context, const GhostPixel *pixels, int count) {
    const Compositor *compositor = context;
    for (const GhostPixel *pixel = pixels; pixel < pixels + count; pixel++) {
        int covered = 0, uncovered = 0;
        float visible = 0;
        UNROLLED for (size_t i = 0; i < GHOST_SAMPLES; i++) {
            IdSample ghost = pixel->samples[i];
            IdSample last = compositor->last_ids[GHOST_SAMPLES * pixel->index + i];
            uncovered += last.id == NO_GHOST;
            if (ghost.id == NO_GHOST)
                continue;
            covered++;
            bool is_in_front = ghost.id != last.id && ghost.depth < last.depth;
            visible += last.id == NO_GHOST ? 1 : is_in_front ? OVERLAP_OPACITY : 0;
        }
        blend_pixel(&compositor->result[pixel->index], pixel, (float)covered / GHOST_SAMPLES,
                    compositor->opacity *
                        (covered ? visible / (float)covered : (float)uncovered / GHOST_SAMPLES));
    }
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
// count of the latter, which is 0 if `next` is NULL. A surface is kept whole.
static size_t keep_ghosts(const Compositor *compositor, Frame *frame, const Frame *next) {
    const Model *model = &compositor->figure_run->run.desc.model;
    size_t ghosts = 0;
    uint8_t *keeps = memory_new(frame->states.count, 1);
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState state = frame->states.items[i];
        const Body *body = &model->bodies.items[state.id];
        const BodyState *later = next ? frame_find(next, state.id) : NULL;
        bool is_ghost = next && !body_is_scenery(body) &&
                        body_selection_has(&compositor->figure_run->selection, model, state.id) &&
                        (!later || model->has_faces || has_moved(body, &state, later));
        ghosts += is_ghost;
        keeps[i] = is_ghost || body_is_scenery(body);
    }
    Bytes scratch = {0};
    frame_keep_bodies(frame, keeps, &scratch);
    free(scratch.items);
    free(keeps);
    return ghosts;
}

static bool blend_ghosts(Compositor *compositor, PanelRenderer *renderer, const View *view,
                         Error *error) {
    const TimeSelection *times = &compositor->figure_run->times;
    const ExecContext *exec = renderer->exec;
    FrameRenderer *frame_renderer = &renderer->frame_renderer;
    Interpolator current = {0}, next = {0};
    Image background = {0};
    GhostLayer layer = {&frame_renderer->frame_scene, &renderer->image, &background,
                        compositor->width, compositor->height};
    bool ok = interpolator_read_time(&current, &compositor->figure_run->run,
                                     times->items[times->count - 1].time, error);
    if (ok) {
        keep_ghosts(compositor, &current.frame, NULL);
        frame_renderer_trace(frame_renderer, &renderer->movie_context, view, &current.frame,
                             &renderer->image);
        image_copy(&background, &renderer->image);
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
        ghost_layer_visit(exec->cpu, &layer, blend_pixels, compositor);
    }
    free(background.pixels.items);
    interpolator_free(&current);
    interpolator_free(&next);
    return ok && progress_update(exec->progress, "rendering", (long)times->count,
                                 (long)times->count, error);
}

static bool has_glass_scenery(const FrameScene *frame_scene) {
    for (size_t kind = 0; !frame_scene->glass.is_empty && kind < ACCEL_BVHS; kind++) {
        const Bvh *bvh = &frame_scene->glass.bvhs[kind].binary;
        for (size_t i = 0; i < bvh->items.count; i++)
            if (ghost_id(frame_scene,
                         frame_scene->transforms.items[bvh->items.items[i].id / 2].body) ==
                NO_GHOST)
                return true;
    }
    return false;
}

// Ids cannot guide the upsampling of outlines, of noise, or of what is seen through glass.
static bool can_halve_ghosts(const FrameScene *frame_scene) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    return settings->denoise && settings->samples <= MAX_HALVED_SAMPLES &&
           (long)settings->width * settings->height >= MIN_HALVED_PIXELS &&
           !frame_scene->render_scene->scene->render.outlines && !has_glass_scenery(frame_scene);
}

// An odd size is rounded up, and the view widens to match.
static void halve_size(RenderSettings *render, View *view) {
    int width = (render->width + 1) / 2, height = (render->height + 1) / 2;
    view->half_width *= 2.0 * width / render->width;
    view->half_height *= 2.0 * height / render->height;
    render->width = width;
    render->height = height;
}

bool strobe_composite(PanelRenderer *renderer, const FigureRun *figure_run, size_t run_index,
                      Image *composite, Error *error) {
    panel_renderer_select(renderer, run_index);
    if (!panel_renderer_render(renderer, figure_run->times.items[figure_run->times.count - 1].time,
                               error))
        return false;
    const Image *last = &renderer->image;
    Compositor compositor = {figure_run, &renderer->frame_renderer.frame_scene, last->width,
                             last->height, read_pixels(last)};
    compositor.last_ids =
        memory_new((size_t)last->width * (size_t)last->height, GHOST_SAMPLES * sizeof(IdSample));
    gbuffer_visit(renderer->exec->cpu, compositor.last_scene, GHOST_GBUFFER, store_ids,
                  &compositor);

    // Only the last time is dithered.
    Run ghost_run = figure_run->run;
    RenderSettings *render = &ghost_run.desc.scene.render;
    int max_samples = MAX_GHOST_SAMPLES[render->mode];
    render->dither = SWITCH_OFF;
    View view = renderer->frame_renderer.builder.view;
    if (can_halve_ghosts(compositor.last_scene))
        halve_size(render, &view);
    else if (render->samples > max_samples)
        render->samples = max_samples;
    PanelRenderer ghost_renderer = {renderer->exec};
    movie_context_init(&ghost_renderer.movie_context, &ghost_run, renderer->movie_context.animation,
                       renderer->exec->cpu);
    bool ok = blend_ghosts(&compositor, &ghost_renderer, &view, error);

    panel_renderer_close(&ghost_renderer);
    if (ok)
        write_pixels(compositor.result, last, composite);
    free(compositor.result);
    free(compositor.last_ids);
    return ok;
}
