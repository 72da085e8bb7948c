// Joint bilateral upsampling of a ghost layer, tile by tile.
#include "tools/figure/ghost_layer.h"

// A coarse pixel is one of a half-size layer. The filter reads this many beyond a tile.
enum { COARSE_SIDE = 2 * GHOST_SUPERSAMPLING, COARSE_SAMPLES = COARSE_SIDE * COARSE_SIDE };
enum { FILTER_RADIUS = 2, TAPS = 2 * FILTER_RADIUS };

#define MIXED_IDS (NO_GHOST - 1)

// Every tap has this much, so that a pixel beside a silhouette finds some that show its body.
#define MIN_TAP_WEIGHT 0.02f

typedef struct {
    FloatRgba background;
    // The ghosts' colour, with the background's share taken out. Without any, the change that their
    // shadows and reflections make to the background.
    FloatRgba value;
    uint32_t id; // of all its samples, or MIXED_IDS
    uint32_t ids[COARSE_SAMPLES];
} CoarsePixel;

typedef struct {
    const GhostLayer *layer;
    GhostPixelTask *task;
    void *context;
} LayerJob;

void ghost_samples_read(const FrameScene *frame_scene, const GBuffer *gbuffer, int x, int y,
                        IdSample samples[GHOST_SAMPLES]) {
    UNROLLED for (int i = 0; i < GHOST_SAMPLES; i++) {
        int at = gbuffer_index(gbuffer, x + i % GHOST_SUPERSAMPLING, y + i / GHOST_SUPERSAMPLING);
        samples[i] = gbuffer->is_empty
                         ? (IdSample){NO_GHOST, INFINITY}
                         : (IdSample){ghost_id(frame_scene, gbuffer->body[at]), gbuffer->depth[at]};
    }
}

static inline FloatRgba add_scaled(FloatRgba sum, FloatRgba color, float weight) {
    for (int k = 0; k < 4; k++)
        sum.values[k] += weight * color.values[k];
    return sum;
}

// The tracer mixes a silhouette's samples as light, which is about the square of sRGB. With alpha,
// or on white, they are mixed as they are.
static FloatRgba to_mixable(const GhostLayer *layer, FloatRgba color) {
    for (int k = 0; !layer->frame_scene->render_scene->settings.transparent && k < 3; k++)
        color.values[k] *= color.values[k];
    return color;
}

static FloatRgba from_mixable(const GhostLayer *layer, FloatRgba color) {
    bool is_squared = !layer->frame_scene->render_scene->settings.transparent;
    for (int k = 0; k < 4; k++) {
        float value = (float)scalar_clamp(color.values[k], 0, 1);
        color.values[k] = is_squared && k < 3 ? sqrtf(value) : value;
    }
    return color;
}

static bool differs_from_background(const GhostLayer *layer, SampleRect pixels, int y) {
    size_t size = image_row_bytes(layer->image) / (size_t)layer->image->width;
    size_t start = size * (size_t)pixels.left;
    return memcmp(image_row(layer->image, y) + start, image_row(layer->background, y) + start,
                  size * (size_t)pixels.width) != 0;
}

static void visit_full_size_tile(void *context, const GBuffer *gbuffer) {
    const LayerJob *job = context;
    const GhostLayer *layer = job->layer;
    SampleRect tile = gbuffer->pixels;
    GhostPixel row[GBUFFER_TILE_WIDTH];
    for (int y = tile.top; y < tile.top + tile.height; y++) {
        if (gbuffer->is_empty && !differs_from_background(layer, tile, y))
            continue;
        for (int x = tile.left; x < tile.left + tile.width; x++) {
            GhostPixel *pixel = &row[x - tile.left];
            pixel->index = (size_t)y * (size_t)layer->width + (size_t)x;
            pixel->color = pixel_load(layer->image, pixel->index);
            pixel->background = pixel_load(layer->background, pixel->index);
            ghost_samples_read(layer->frame_scene, gbuffer, GHOST_SUPERSAMPLING * x,
                               GHOST_SUPERSAMPLING * y, pixel->samples);
        }
        job->task(job->context, row, tile.width);
    }
}

static int clamp_index(int index, int count) {
    return index < 0 ? 0 : index < count ? index : count - 1;
}

static void read_coarse_pixel(const GhostLayer *layer, const GBuffer *gbuffer, int x, int y,
                              CoarsePixel *coarse) {
    x = clamp_index(x, layer->image->width);
    y = clamp_index(y, layer->image->height);
    int covered = 0;
    coarse->id = NO_GHOST;
    for (int i = 0; !gbuffer->is_empty && i < COARSE_SAMPLES; i++) {
        uint32_t id = coarse->ids[i] =
            ghost_id(layer->frame_scene,
                     gbuffer->body[gbuffer_index(gbuffer, COARSE_SIDE * x + i % COARSE_SIDE,
                                                 COARSE_SIDE * y + i / COARSE_SIDE)]);
        covered += id != NO_GHOST;
        coarse->id = !i || id == coarse->id ? id : MIXED_IDS;
    }
    size_t index = (size_t)y * (size_t)layer->image->width + (size_t)x;
    coarse->background = pixel_load(layer->background, index);
    coarse->value = pixel_load(layer->image, index);
    if (!covered) {
        coarse->value = add_scaled(coarse->value, coarse->background, -1);
    } else if (covered < COARSE_SAMPLES) {
        FloatRgba background = to_mixable(layer, coarse->background);
        FloatRgba change = add_scaled(to_mixable(layer, coarse->value), background, -1);
        coarse->value =
            from_mixable(layer, add_scaled(background, change, COARSE_SAMPLES / (float)covered));
    }
}

// The filter along one axis, for a pixel of the figure.
typedef struct {
    int first;      // tap, counted from the tile's border
    float fraction; // of the way from the second tap to the third
    float weights[TAPS];
} Taps;

// Catmull-Rom. `sample` is the pixel's first, counted from the tile's corner.
static Taps taps_at(int sample) {
    int from_centre =
        sample + (GHOST_SUPERSAMPLING - COARSE_SIDE) / 2 + FILTER_RADIUS * COARSE_SIDE;
    float t = (float)(from_centre % COARSE_SIDE) / COARSE_SIDE, s = 1 - t;
    return (Taps){
        from_centre / COARSE_SIDE - 1,
        t,
        {-t * s * s / 2, s * (1 + t - 1.5f * t * t), t * (1 + s - 1.5f * s * s), -s * t * t / 2}};
}

typedef struct {
    const CoarsePixel *first;
    int pitch;
    const Taps *across, *down;
} Footprint;

static inline const CoarsePixel *tap_at(Footprint footprint, int column, int row) {
    return footprint.first + row * footprint.pitch + column;
}

// How well a coarse pixel shows that body, or the bare background, from 0 to 1.
static float similarity(const CoarsePixel *coarse, uint32_t id) {
    if (coarse->id != MIXED_IDS || id == NO_GHOST)
        return coarse->id == id ? 1 : 0;
    int matches = 0;
    for (int i = 0; i < COARSE_SAMPLES; i++)
        matches += coarse->ids[i] == id;
    return (float)(matches * matches) / (COARSE_SAMPLES * COARSE_SAMPLES);
}

static FloatRgba filter_guided(Footprint footprint, uint32_t id) {
    FloatRgba sum = {0};
    float total = 1e-12f;
    for (int row = 0; row < TAPS; row++) {
        for (int column = 0; column < TAPS; column++) {
            const CoarsePixel *coarse = tap_at(footprint, column, row);
            float weight = footprint.across->weights[column] * footprint.down->weights[row];
            weight = (weight > MIN_TAP_WEIGHT ? weight : MIN_TAP_WEIGHT) * similarity(coarse, id);
            sum = add_scaled(sum, coarse->value, weight);
            total += weight;
        }
    }
    return add_scaled((FloatRgba){0}, sum, 1 / total);
}

static inline FloatRgba filter_bilinear(Footprint footprint, bool reads_background) {
    FloatRgba sum = {0};
    float x = footprint.across->fraction, y = footprint.down->fraction;
    UNROLLED for (int corner = 0; corner < 4; corner++) {
        const CoarsePixel *coarse = tap_at(footprint, 1 + corner % 2, 1 + corner / 2);
        sum = add_scaled(sum, reads_background ? coarse->background : coarse->value,
                         (corner % 2 ? x : 1 - x) * (corner / 2 ? y : 1 - y));
    }
    return sum;
}

// Catmull-Rom's negative lobes are safe only where every tap shows the one body.
static FloatRgba filter_body(Footprint footprint, uint32_t id) {
    FloatRgba sum = {0};
    UNROLLED for (int row = 0; row < TAPS; row++) {
        UNROLLED for (int column = 0; column < TAPS; column++) {
            const CoarsePixel *coarse = tap_at(footprint, column, row);
            if (coarse->id != id)
                return filter_guided(footprint, id);
            sum = add_scaled(sum, coarse->value,
                             footprint.across->weights[column] * footprint.down->weights[row]);
        }
    }
    return sum;
}

static inline FloatRgba filter_shadow(Footprint footprint) {
    bool is_bare = (tap_at(footprint, 1, 1)->id & tap_at(footprint, 2, 1)->id &
                    tap_at(footprint, 1, 2)->id & tap_at(footprint, 2, 2)->id) == NO_GHOST;
    return is_bare ? filter_bilinear(footprint, false) : filter_guided(footprint, NO_GHOST);
}

static inline FloatRgba filter_sample(Footprint footprint, FloatRgba background, uint32_t id) {
    return id == NO_GHOST ? add_scaled(background, filter_shadow(footprint), 1)
                          : filter_body(footprint, id);
}

static void upsample_pixel(const GhostLayer *layer, Footprint footprint, GhostPixel *pixel) {
    const IdSample *samples = pixel->samples;
    pixel->background = filter_bilinear(footprint, true);
    FloatRgba color = pixel->color = filter_sample(footprint, pixel->background, samples[0].id);
    if (samples[0].id == samples[1].id && samples[0].id == samples[2].id &&
        samples[0].id == samples[3].id)
        return;
    FloatRgba sum = {0};
    for (int i = 0; i < GHOST_SAMPLES; i++) {
        if (i && samples[i].id != samples[i - 1].id)
            color = filter_sample(footprint, pixel->background, samples[i].id);
        sum = add_scaled(sum, to_mixable(layer, color), 1.f / GHOST_SAMPLES);
    }
    pixel->color = from_mixable(layer, sum);
}

// Both images have one centre, so where the figure's size is odd, the layer is a sample larger on
// each side.
static void visit_half_size_tile(void *context, const GBuffer *gbuffer) {
    const LayerJob *job = context;
    const GhostLayer *layer = job->layer;
    SampleRect tile = gbuffer->pixels;
    int pitch = tile.width + TAPS, rows = tile.height + TAPS;
    CoarsePixel *coarse = memory_require(malloc((size_t)(pitch * rows) * sizeof *coarse));
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < pitch; x++)
            read_coarse_pixel(layer, gbuffer, tile.left + x - FILTER_RADIUS,
                              tile.top + y - FILTER_RADIUS, &coarse[y * pitch + x]);
    int width = clamp_index(2 * tile.width, layer->width - 2 * tile.left + 1);
    int height = clamp_index(2 * tile.height, layer->height - 2 * tile.top + 1);
    Taps across[2 * GBUFFER_TILE_WIDTH];
    for (int x = 0; x < width; x++)
        across[x] = taps_at(GHOST_SUPERSAMPLING * x + layer->width % 2);
    GhostPixel row[2 * GBUFFER_TILE_WIDTH];
    for (int y = 0; y < height; y++) {
        int sample_y = GHOST_SUPERSAMPLING * y + layer->height % 2;
        Taps down = taps_at(sample_y);
        for (int x = 0; x < width; x++) {
            row[x].index =
                (size_t)(2 * tile.top + y) * (size_t)layer->width + (size_t)(2 * tile.left + x);
            ghost_samples_read(layer->frame_scene, gbuffer,
                               COARSE_SIDE * tile.left + GHOST_SUPERSAMPLING * x + layer->width % 2,
                               COARSE_SIDE * tile.top + sample_y, row[x].samples);
            upsample_pixel(layer,
                           (Footprint){coarse + down.first * pitch + across[x].first, pitch,
                                       &across[x], &down},
                           &row[x]);
        }
        job->task(job->context, row, width);
    }
    free(coarse);
}

void ghost_layer_visit(Cpu cpu, const GhostLayer *layer, GhostPixelTask *task, void *context) {
    LayerJob job = {layer, task, context};
    GBufferFormat format = GHOST_GBUFFER;
    bool is_halved = layer->image->width < layer->width;
    if (is_halved) {
        format.supersampling = COARSE_SIDE;
        format.margin = FILTER_RADIUS * COARSE_SIDE;
    }
    gbuffer_visit(cpu, layer->frame_scene, format,
                  is_halved ? visit_half_size_tile : visit_full_size_tile, &job);
}
