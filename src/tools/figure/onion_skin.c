#include "tools/figure/onion_skin.h"

#include "core/model/pixel.h"
#include "render/post/postprocess.h"

KERNEL_BUILDS(SoundingKernel, sound_raster);

// Coverage is measured with so many samples to a pixel's side.
enum { FINENESS = 2, SAMPLES = FINENESS * FINENESS, TILE = 32 };

// Faint things need few samples. Indexed by RenderMode.
static const int MAX_GHOST_SAMPLES[] = {4, 2};

#define FAINTEST 0.2
#define STRONGEST_GHOST 0.68

// Over a body of the last moment, a ghost has only this share of its strength.
#define VEIL 0.35f

// A body that has moved less than this share of its size leaves no ghost.
#define MIN_MOVE 0.04

#define NO_BODY UINT32_MAX

typedef struct {
    uint32_t id; // of a body that can move, or NO_BODY
    float depth;
} Claim;

// sRGB times alpha, then alpha.
typedef struct {
    float values[4];
} Pixel;

typedef struct {
    const Input *input;
    const FigureRun *take;
    const FrameScene *stage;
    const Image *layer;
    Isa isa;
    Pixel *blend;
    Image empty;   // the scene with nothing that moves
    Claim *claims; // the last moment's, for each sample of each pixel
    float opacity;
} Blender;

double ghost_opacity(size_t moment, size_t count) {
    double share = count > 2 ? (double)moment / (double)(count - 2) : 0.5;
    return moment + 1 == count ? 1 : FAINTEST + (STRONGEST_GHOST - FAINTEST) * share;
}

static Pixel pixel_of(const Image *image, size_t index) {
    Pixel pixel = {{0, 0, 0, 1}};
    size_t channels = (size_t)image->channels;
    for (size_t k = 0; k < channels; k++)
        pixel.values[k] =
            (float)image_value(image, index * channels + k) / (image->deep ? 65535.f : 255.f);
    for (int k = 0; k < 3; k++)
        pixel.values[k] *= pixel.values[3];
    return pixel;
}

static Pixel *pixels_of(const Image *image) {
    size_t count = (size_t)image->width * (size_t)image->height;
    Pixel *pixels = memory_new(count, sizeof *pixels);
    for (size_t i = 0; i < count; i++)
        pixels[i] = pixel_of(image, i);
    return pixels;
}

static void write_pixels(const Pixel *pixels, const Image *like, Image *image) {
    size_t channels = (size_t)like->channels;
    image_reshape(image, like->width, like->height, like->channels);
    for (size_t i = 0; i < (size_t)like->width * (size_t)like->height; i++) {
        double alpha = scalar_clamp(pixels[i].values[3], 0, 1);
        for (size_t k = 0; k < channels; k++) {
            double value = k == 3 ? alpha : alpha > 0 ? pixels[i].values[k] / alpha : 1;
            image->pixels.items[i * channels + k] =
                (uint8_t)lround(255 * scalar_clamp(value, 0, 1));
        }
    }
}

// Ids past the cast's are cords.
static Claim claim_of(const Blender *blender, Raster samples, const GBufferSample *soundings, int x,
                      int y, int sample) {
    const Model *model = &blender->input->model;
    const GBufferSample *sounding =
        &soundings[(y * FINENESS + sample / FINENESS - samples.top) * samples.width + x * FINENESS +
                   sample % FINENESS - samples.left];
    uint32_t id = sounding->body < 0 ? NO_BODY : blender->stage->surfaces.items[sounding->body].id;
    return (Claim){id < model->bodies.count && model->bodies.items[id].fixed ? NO_BODY : id,
                   sounding->depth};
}

static size_t pixel_index(const Blender *blender, int x, int y) {
    return (size_t)y * (size_t)blender->layer->width + (size_t)x;
}

static void note_claims(void *context, Raster pixels, Raster samples,
                        const GBufferSample *soundings) {
    const Blender *blender = context;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        for (int x = pixels.left; x < pixels.left + pixels.width; x++)
            for (int i = 0; i < SAMPLES; i++)
                blender->claims[SAMPLES * pixel_index(blender, x, y) + (size_t)i] =
                    claim_of(blender, samples, soundings, x, y, i);
}

// The layer is `cover` of a ghost over the empty scene, so its difference from that scene holds the
// ghost and its shadow. A shadow darkens what is there in proportion, so that many do not go black.
static void blend_pixel(Pixel *blend, Pixel layer, Pixel empty, float cover, float strength) {
    bool is_opaque = blend->values[3] > 0.999f && empty.values[3] > 0.999f;
    float room = 1 - blend->values[3], empty_room = 1 - empty.values[3];
    for (int k = 0; k < 4; k++) {
        float now = blend->values[k], change = layer.values[k] - empty.values[k], share = 1;
        if (is_opaque && change < 0 && now < empty.values[k])
            share = now / empty.values[k];
        else if (k == 3 && change > 0 && room < empty_room)
            share = room / empty_room;
        change *= cover + (1 - cover) * share;
        blend->values[k] = now + strength * (change + cover * (empty.values[k] - now));
    }
}

// A ghost veils the bodies behind it, but never its own last self.
static void blend_part(const Blender *blender, Raster pixels, Raster samples,
                       const GBufferSample *soundings) {
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        for (int x = pixels.left; x < pixels.left + pixels.width; x++) {
            size_t index = pixel_index(blender, x, y);
            float covered = 0, seen = 0, open = 0;
            for (int i = 0; i < SAMPLES; i++) {
                Claim ghost = claim_of(blender, samples, soundings, x, y, i);
                Claim last = blender->claims[SAMPLES * index + (size_t)i];
                bool is_open = last.id == NO_BODY, is_there = ghost.id != NO_BODY;
                covered += (float)is_there;
                bool veils = ghost.id != last.id && ghost.depth < last.depth;
                seen += !is_there ? 0 : is_open ? 1 : veils ? VEIL : 0;
                open += (float)is_open;
            }
            blend_pixel(&blender->blend[index], pixel_of(blender->layer, index),
                        pixel_of(&blender->empty, index), covered / SAMPLES,
                        blender->opacity * (covered > 0 ? seen / covered : open / SAMPLES));
        }
}

static bool differs_from_empty(const Blender *blender, Raster pixels) {
    size_t size = image_row_bytes(blender->layer) / (size_t)blender->layer->width;
    size_t start = size * (size_t)pixels.left;
    for (int y = pixels.top; y < pixels.top + pixels.height; y++)
        if (memcmp(image_row(blender->layer, y) + start, image_row(&blender->empty, y) + start,
                   size * (size_t)pixels.width) != 0)
            return true;
    return false;
}

static void blend_rows(void *context, Piece rows) {
    const Blender *blender = context;
    GBufferSample *soundings = memory_new((size_t)TILE * TILE * SAMPLES, sizeof *soundings);
    int width = blender->layer->width;
    for (int left = 0; left < width; left += TILE) {
        Raster pixels = {left, (int)rows.first, width - left < TILE ? width - left : TILE,
                         (int)(rows.end - rows.first), 1};
        Raster samples = {FINENESS * pixels.left, FINENESS * pixels.top, FINENESS * pixels.width,
                          FINENESS * pixels.height, FINENESS};
        if (!differs_from_empty(blender, pixels))
            continue;
        sound_raster[blender->isa](blender->stage, samples, soundings);
        blend_part(blender, pixels, samples, soundings);
    }
    free(soundings);
}

static bool has_moved(const Body *body, const BodyState *from, const BodyState *to) {
    double radius = shape_outer_radius(state_shape(from, body));
    double gone =
        vec3_distance(from->pose.position, to->pose.position) + fabs(from->radius - to->radius);
    for (int axis = 0; body->shape.kind != SHAPE_SPHERE && axis < 2; axis++)
        gone += radius * vec3_distance(quat_rotate(from->pose.orientation, vec3_axis(axis)),
                                       quat_rotate(to->pose.orientation, vec3_axis(axis)));
    return gone > 2 * MIN_MOVE * radius;
}

// Keeps the scenery, and the subjects that are elsewhere at the next moment. Returns how many of
// those there are. With no next moment, there are none.
static size_t keep_ghosts(const Blender *blender, Frame *frame, const Frame *next) {
    const Model *model = &blender->input->model;
    size_t kept = 0, ghosts = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        BodyState state = frame->states.items[i];
        const Body *body = &model->bodies.items[state.id];
        const BodyState *later = next ? frame_find(next, state.id) : NULL;
        bool is_ghost = next && !body->fixed &&
                        subjects_have(&blender->take->subjects, model, state.id) &&
                        (!later || has_moved(body, &state, later));
        ghosts += is_ghost;
        if (is_ghost || body->fixed)
            frame->states.items[kept++] = state;
    }
    frame->states.count = kept;
    return ghosts;
}

static bool blend_ghosts(Blender *blender, Darkroom *darkroom, const View *view, Error *error) {
    const Moments *moments = &blender->take->moments;
    const ExecContext *exec = darkroom->exec;
    FrameRenderer *exposure = &darkroom->exposure;
    Interpolator now = {0}, next = {0};
    bool ok = interpolator_read_time(&now, blender->input, moments->items[moments->count - 1].time,
                                     error);
    if (ok) {
        keep_ghosts(blender, &now.frame, NULL);
        exposure_shoot(exposure, &darkroom->movie_context, view, &now.frame, &darkroom->image);
        image_copy(&blender->empty, &darkroom->image);
        blender->stage = &exposure->stage;
        blender->layer = &darkroom->image;
    }
    for (size_t i = 0; ok && i + 1 < moments->count; i++) {
        ok = interpolator_read_time(&now, blender->input, moments->items[i].time, error) &&
             interpolator_read_time(&next, blender->input, moments->items[i + 1].time, error) &&
             progress_update(exec->progress, "rendering", (long)i + 1, (long)moments->count, error);
        if (!ok || !keep_ghosts(blender, &now.frame, &next.frame))
            continue;
        exposure_shoot(exposure, &darkroom->movie_context, view, &now.frame, &darkroom->image);
        blender->opacity = (float)ghost_opacity(i, moments->count);
        pool_run_pieces(exec->cpu.pool, (size_t)blender->layer->height, TILE, blend_rows, blender);
    }
    interpolator_free(&now);
    interpolator_free(&next);
    return ok && progress_update(exec->progress, "rendering", (long)moments->count,
                                 (long)moments->count, error);
}

bool ghosts_blend(Darkroom *darkroom, const FigureRun *take, size_t take_index, Image *picture,
                  Error *error) {
    darkroom_load(darkroom, take_index);
    if (!darkroom_trace(darkroom, take->moments.items[take->moments.count - 1].time, error))
        return false;
    const Image *last = &darkroom->image;
    Blender blender = {
        take->input,    take, &darkroom->exposure.stage, last, darkroom->exec->cpu.isa,
        pixels_of(last)};
    blender.claims =
        memory_new((size_t)last->width * (size_t)last->height, SAMPLES * sizeof(Claim));
    soundings_visit(darkroom->exec->cpu, blender.stage, FINENESS, 0, note_claims, &blender);

    // The last moment has the only dither.
    RenderSettings *render = &take->input->scene.render, asked = *render;
    int most = MAX_GHOST_SAMPLES[render->mode];
    render->samples = render->samples < most ? render->samples : most;
    render->dither = SWITCH_OFF;
    Darkroom annex = {darkroom->exec, darkroom->directors};
    darkroom_load(&annex, take_index);
    bool ok = blend_ghosts(&blender, &annex, &darkroom->exposure.view, error);
    annex.directors.items = NULL;
    annex.directors.count = 0;
    darkroom_close(&annex);
    *render = asked;
    if (ok)
        write_pixels(blender.blend, last, picture);
    free(blender.blend);
    free(blender.empty.pixels.items);
    free(blender.claims);
    return ok;
}
