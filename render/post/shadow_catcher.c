// Samples the shadow catcher adaptively, and composites it under the traced image.
//
// Every pixel would use the same rays, so the shadow has no noise. It is traced on a coarse
// lattice, whose cells are then halved again and again. The new pixels are traced where the shadow
// curves or a probe has found an edge, and are interpolated elsewhere.
#include "render/post/shadow_catcher.h"

#include "core/base/pool_cancel.h"
#include "core/model/pixel.h"

DECLARE_KERNEL(ShadowCatcherKernel, shadow_catcher_trace);

// In pixels.
enum { LATTICE = 8, BLOCK = 4, ROWS_PER_TASK = 32, FINEST_SKY_CELL = 4 };

// A cell is traced more finely above this second difference. Interpolation errs by an eighth of it.
enum { MAX_CURVATURE = FULL_SHADOW / 20 };

// A step between two probes that counts as an edge.
enum { MIN_EDGE = FULL_SHADOW / 40, NOT_PROBED = INT16_MIN };

// What is in a block of pixels, or just past its right or bottom side.
enum { HAS_GROUND = 1, HAS_BODY = 2, HAS_EDGE = 4 };

// The alpha of a full shadow. On white, an opaque one looks like a hole.
#define MAX_SHADOW_ALPHA 0.5f

// Shadows fade out over this fraction of the image's shorter side, so that no edge cuts one off.
#define EDGE_FADE 0.06f

// Range of sky occlusion, as a fraction of half the view's height.
#define SKY_OCCLUSION_RANGE 0.7f

typedef struct {
    Isa isa;
    const FrameScene *frame_scene;
    Image *image;
    int width, height; // rounded up to the lattice, which has one more row and column
    int pitch;
    Shadow *lights, *sky;
    uint8_t *blocks;
    // Of the current pass.
    ShadowTerm term;
    int cell; // the side of those that are halved
} ShadowCatcherJob;

float shadow_catcher_sky_range(const RenderScene *render_scene) {
    const View *view = &render_scene->home_view;
    return render_scene->settings.mode == MODE_PHONG
               ? render_scene->settings.occlusion_distance
               : SKY_OCCLUSION_RANGE * (float)(view->distance * view->half_height);
}

static Shadow *shadow_at(const ShadowCatcherJob *job, int x, int y) {
    return (job->term == SHADOW_SKY ? job->sky : job->lights) + (ptrdiff_t)y * job->pitch + x;
}

static uint8_t *block_at(const ShadowCatcherJob *job, int x, int y) {
    return job->blocks + (ptrdiff_t)(y / BLOCK) * (job->width / BLOCK) + x / BLOCK;
}

static void trace_batch(const ShadowCatcherJob *job, ShadowPixels *batch) {
    if (batch->count)
        shadow_catcher_trace[job->isa](job->frame_scene, job->term, batch, shadow_at(job, 0, 0),
                                       (size_t)job->pitch);
    batch->count = 0;
}

static inline void add_pixel(const ShadowCatcherJob *job, ShadowPixels *batch, int x, int y) {
    batch->x[batch->count] = x;
    batch->y[batch->count] = y;
    if (++batch->count == SHADOW_BATCH)
        trace_batch(job, batch);
}

static void probe_block(const ShadowCatcherJob *job, int left, int top, ShadowPixels *batch) {
    const Image image = *job->image;
    unsigned opaque = image.is_16bit ? UINT16_MAX : UINT8_MAX, contents = 0;
    for (int y = top; y < top + BLOCK; y++) {
        Shadow *probes = shadow_at(job, 0, y);
        for (int x = left; x < left + BLOCK; x++) {
            probes[x] = NOT_PROBED;
            if (x >= image.width || y >= image.height)
                continue;
            unsigned alpha =
                image_value(&image, 4 * ((size_t)y * (size_t)image.width + (size_t)x) + 3);
            contents |= (alpha ? HAS_BODY : 0U) | (alpha < opaque ? HAS_GROUND : 0U);
            if (alpha < opaque)
                add_pixel(job, batch, x, y);
        }
    }
    *block_at(job, left, top) = (uint8_t)contents;
}

static void probe_rows(void *context, PoolRange rows) {
    const ShadowCatcherJob *job = context;
    ShadowPixels batch = {0};
    for (int y = (int)rows.first; y < (int)rows.end; y += BLOCK)
        for (int x = 0; x < job->width; x += BLOCK)
            probe_block(job, x, y, &batch);
    trace_batch(job, &batch);
}

static bool has_edge(const ShadowCatcherJob *job, int left, int top) {
    int low = INT16_MAX, high = NOT_PROBED;
    int columns = BLOCK + (left + BLOCK < job->width), rows = BLOCK + (top + BLOCK < job->height);
    for (int y = top; y < top + rows; y++) {
        const Shadow *probes = shadow_at(job, left, y);
        for (int x = 0; x < columns; x++) {
            low = probes[x] != NOT_PROBED && probes[x] < low ? probes[x] : low;
            high = probes[x] > high ? probes[x] : high;
        }
    }
    return high - low > MIN_EDGE;
}

static void find_edges(void *context, PoolRange rows) {
    const ShadowCatcherJob *job = context;
    for (int y = (int)rows.first; y < (int)rows.end; y += BLOCK)
        for (int x = 0; x < job->width; x += BLOCK)
            *block_at(job, x, y) |= has_edge(job, x, y) ? HAS_EDGE : 0;
}

// Of the blocks that the square overlaps, or that end where it starts.
static unsigned contents_near(const ShadowCatcherJob *job, int left, int top, int side) {
    unsigned contents = 0;
    for (int y = top ? (top - 1) / BLOCK * BLOCK : 0; y < top + side && y < job->height; y += BLOCK)
        for (int x = left ? (left - 1) / BLOCK * BLOCK : 0; x < left + side && x < job->width;
             x += BLOCK)
            contents |= *block_at(job, x, y);
    return contents;
}

static void trace_lattice_rows(void *context, PoolRange rows) {
    const ShadowCatcherJob *job = context;
    ShadowPixels batch = {0};
    for (int x = 0; x <= job->width; x += LATTICE)
        for (int y = (int)rows.first; y < (int)rows.end; y += LATTICE)
            add_pixel(job, &batch, x, y);
    trace_batch(job, &batch);
}

static bool is_curved(const ShadowCatcherJob *job, int x, int y) {
    const Shadow *at = shadow_at(job, x, y);
    int across = job->cell, down = job->cell * job->pitch;
    return (x > 0 && x < job->width && abs(at[-across] - 2 * *at + at[across]) > MAX_CURVATURE) ||
           (y > 0 && y < job->height && abs(at[-down] - 2 * *at + at[down]) > MAX_CURVATURE);
}

// A small body may occlude the sky only between the points of the lattice.
static bool needs_tracing(const ShadowCatcherJob *job, int x, int y) {
    int cell = job->cell;
    if (job->term == SHADOW_SKY && cell < FINEST_SKY_CELL)
        return false;
    unsigned contents = contents_near(job, x, y, cell);
    unsigned forcing = job->term != SHADOW_SKY ? HAS_EDGE : cell == LATTICE ? HAS_BODY : 0;
    if (!(contents & HAS_GROUND) || contents & forcing)
        return contents & HAS_GROUND;
    const Shadow *top = shadow_at(job, x, y), *bottom = shadow_at(job, x, y + cell);
    bool is_flat = top[0] == top[cell] && top[0] == bottom[0] && top[0] == bottom[cell];
    return (cell == LATTICE || !is_flat) &&
           (is_curved(job, x, y) || is_curved(job, x + cell, y) || is_curved(job, x, y + cell) ||
            is_curved(job, x + cell, y + cell));
}

// Sets the middles of its top side, its left side and itself.
static void halve_cell(const ShadowCatcherJob *job, int x, int y, ShadowPixels *batch) {
    int half = job->cell / 2, down = half * job->pitch;
    if (needs_tracing(job, x, y)) {
        add_pixel(job, batch, x + half, y);
        add_pixel(job, batch, x, y + half);
        add_pixel(job, batch, x + half, y + half);
        return;
    }
    Shadow *at = shadow_at(job, x, y);
    int top = at[0] + at[2 * half], bottom = at[2 * down] + at[2 * down + 2 * half];
    at[half] = (Shadow)(top / 2);
    at[down] = (Shadow)((at[0] + at[2 * down]) / 2);
    at[down + half] = (Shadow)((top + bottom) / 4);
}

// The last row and column belong to no cell, and are faded out.
static void interpolate_border(const ShadowCatcherJob *job) {
    int half = job->cell / 2;
    for (int x = half; x < job->width; x += job->cell)
        *shadow_at(job, x, job->height) = (Shadow)((*shadow_at(job, x - half, job->height) +
                                                    *shadow_at(job, x + half, job->height)) /
                                                   2);
    for (int y = half; y < job->height; y += job->cell)
        *shadow_at(job, job->width, y) = (Shadow)((*shadow_at(job, job->width, y - half) +
                                                   *shadow_at(job, job->width, y + half)) /
                                                  2);
}

// Cells go in squares of four by four, which keeps packets compact.
static void halve_rows(void *context, PoolRange rows) {
    const ShadowCatcherJob *job = context;
    ShadowPixels batch = {0};
    int cell = job->cell, end = (int)rows.end;
    for (int top = (int)rows.first; top < end; top += 4 * cell)
        for (int x = 0; x < job->width; x += cell)
            for (int y = top; y < top + 4 * cell && y < end; y += cell)
                halve_cell(job, x, y, &batch);
    trace_batch(job, &batch);
}

static void sample_term(Pool *pool, ShadowCatcherJob *job, ShadowTerm term) {
    job->term = term;
    pool_try_run_ranges(pool, (size_t)job->height + 1, ROWS_PER_TASK, trace_lattice_rows, job);
    for (job->cell = LATTICE; job->cell > 1; job->cell /= 2) {
        pool_try_run_ranges(pool, (size_t)job->height, ROWS_PER_TASK, halve_rows, job);
        interpolate_border(job);
    }
}

static float edge_fade(int position, int size, float fade_width) {
    float t = (float)(position < size - 1 - position ? position : size - 1 - position) / fade_width;
    return t < 1 ? t * t * (3 - 2 * t) : 1;
}

static void composite_rows(void *context, PoolRange rows) {
    const ShadowCatcherJob *job = context;
    Image image = *job->image;
    float fade_width = EDGE_FADE * (float)(image.width < image.height ? image.width : image.height);
    unsigned opaque = image.is_16bit ? UINT16_MAX : UINT8_MAX;
    for (int y = (int)rows.first; y < (int)rows.end; y++) {
        float scale = MAX_SHADOW_ALPHA / FULL_SHADOW * edge_fade(y, image.height, fade_width);
        const Shadow *lights = job->lights + (ptrdiff_t)y * job->pitch,
                     *sky = job->sky + (ptrdiff_t)y * job->pitch;
        for (int x = 0; x < image.width; x++) {
            int shadow = lights[x] + sky[x];
            size_t pixel = (size_t)y * (size_t)image.width + (size_t)x;
            unsigned body = shadow > 0 ? image_value(&image, 4 * pixel + 3) : opaque;
            if (body == opaque)
                continue;
            float alpha = scale * (float)(shadow < FULL_SHADOW ? shadow : FULL_SHADOW) *
                          edge_fade(x, image.width, fade_width);
            FloatRgba color = {.values[3] = alpha};
            if (body) {
                pixel_store(&image, pixel, pixel_over(pixel_load(&image, pixel), color));
                continue;
            }
            for (size_t k = 0; k < 4; k++)
                image_set_value(&image, 4 * pixel + k,
                                k == 3 ? (unsigned)(alpha * (float)opaque + 0.5f) : 0);
        }
    }
}

void shadow_catcher_composite(Cpu cpu, const FrameScene *frame_scene, Image *image) {
    if (!frame_scene->render_scene->settings.hides_planes || !frame_scene->opaque.planes.count)
        return;
    int width = (image->width + LATTICE - 1) / LATTICE * LATTICE,
        height = (image->height + LATTICE - 1) / LATTICE * LATTICE;
    size_t count = (size_t)(width + 1) * (size_t)(height + 1);
    ShadowCatcherJob job = {cpu.isa, frame_scene, image, width, height, width + 1};
    job.lights = memory_new(2 * count, sizeof(Shadow));
    job.sky = job.lights + count;
    job.blocks = memory_new((size_t)(width / BLOCK) * (size_t)(height / BLOCK), 1);
    job.term = SHADOW_PROBE;
    pool_try_run_ranges(cpu.pool, (size_t)height, ROWS_PER_TASK, probe_rows, &job);
    pool_try_run_ranges(cpu.pool, (size_t)height, ROWS_PER_TASK, find_edges, &job);
    sample_term(cpu.pool, &job, SHADOW_LIGHTS);
    if (shadow_catcher_sky_range(frame_scene->render_scene) > 0)
        sample_term(cpu.pool, &job, SHADOW_SKY);
    pool_try_run_ranges(cpu.pool, (size_t)image->height, ROWS_PER_TASK, composite_rows, &job);
    free(job.blocks);
    free(job.lights);
}
