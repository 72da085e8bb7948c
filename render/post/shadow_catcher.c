// Filters the shadow catcher's estimate, and composites it under the traced image.
#include "render/post/shadow_catcher.h"

#include "core/model/pixel.h"

DECLARE_KERNEL(ShadowCatcherKernel, shadow_catcher_trace);

enum { ROWS_PER_TASK = 16, FILTER_RADIUS = 2 };

// The alpha of a full shadow. On white, an opaque one looks like a hole.
#define MAX_SHADOW_ALPHA 0.5f

// Shadows fade out over this fraction of the image's shorter side, so that no edge cuts one off.
#define EDGE_FADE 0.06f

// Values this far apart lie across a shadow's edge, and are not filtered together.
#define BILATERAL_RANGE 0.2f

typedef struct {
    Isa isa;
    const FrameScene *frame_scene;
    Image *image;
    float *shadow;
} ShadowCatcherJob;

static void trace_shadow_rows(void *context, PoolRange rows) {
    const ShadowCatcherJob *job = context;
    int width = job->image->width;
    shadow_catcher_trace[job->isa](
        job->frame_scene, (SampleRect){0, (int)rows.first, width, (int)(rows.end - rows.first), 1},
        job->shadow + rows.first * (size_t)width);
}

static float bilateral_shadow(const ShadowCatcherJob *job, int x, int y) {
    const Image *image = job->image;
    const float *centre = job->shadow + (size_t)y * (size_t)image->width + x;
    float sum = 0, total = 0;
    for (int dy = -FILTER_RADIUS; dy <= FILTER_RADIUS; dy++) {
        for (int dx = -FILTER_RADIUS; dx <= FILTER_RADIUS; dx++) {
            if ((unsigned)(x + dx) >= (unsigned)image->width ||
                (unsigned)(y + dy) >= (unsigned)image->height)
                continue;
            float other = centre[dy * image->width + dx];
            float weight = BILATERAL_RANGE - fabsf(other - *centre);
            weight = weight > 0 ? weight : 0;
            sum += weight * other;
            total += weight;
        }
    }
    return sum / total;
}

static float edge_fade(int position, int size, float fade_width) {
    float t = (float)(position < size - 1 - position ? position : size - 1 - position) / fade_width;
    return t < 1 ? t * t * (3 - 2 * t) : 1;
}

// For each column, whether any shadow lies in the rows that the filter reads.
static void find_shadowed(const ShadowCatcherJob *job, int y, bool *shadowed) {
    const Image *image = job->image;
    memset(shadowed, 0, (size_t)image->width + 2 * FILTER_RADIUS);
    for (int row = y - FILTER_RADIUS; row <= y + FILTER_RADIUS; row++)
        for (int x = 0; row >= 0 && row < image->height && x < image->width; x++)
            shadowed[x + FILTER_RADIUS] |=
                job->shadow[(size_t)row * (size_t)image->width + (size_t)x] > 0;
}

static void composite_shadow_rows(void *context, PoolRange rows) {
    const ShadowCatcherJob *job = context;
    Image *image = job->image;
    float fade_width =
        EDGE_FADE * (float)(image->width < image->height ? image->width : image->height);
    bool *shadowed = memory_new((size_t)image->width + 2 * FILTER_RADIUS, sizeof *shadowed);
    for (int y = (int)rows.first; y < (int)rows.end; y++) {
        find_shadowed(job, y, shadowed);
        for (int x = 0; x < image->width; x++) {
            if (!memchr(shadowed + x, true, 2 * FILTER_RADIUS + 1))
                continue;
            size_t pixel = (size_t)y * (size_t)image->width + (size_t)x;
            FloatRgba body = pixel_load(image, pixel);
            if (body.values[3] == 1)
                continue;
            float alpha = MAX_SHADOW_ALPHA * bilateral_shadow(job, x, y) *
                          edge_fade(x, image->width, fade_width) *
                          edge_fade(y, image->height, fade_width);
            pixel_store(image, pixel, pixel_over(body, (FloatRgba){.values[3] = alpha}));
        }
    }
    free(shadowed);
}

void shadow_catcher_composite(Cpu cpu, const FrameScene *frame_scene, Image *image) {
    if (!frame_scene->render_scene->settings.hides_planes || !frame_scene->opaque.planes.count)
        return;
    size_t rows = (size_t)image->height;
    ShadowCatcherJob job = {cpu.isa, frame_scene, image,
                            memory_new(rows * (size_t)image->width, sizeof(float))};
    pool_run_ranges(cpu.pool, rows, ROWS_PER_TASK, trace_shadow_rows, &job);
    pool_run_ranges(cpu.pool, rows, ROWS_PER_TASK, composite_shadow_rows, &job);
    free(job.shadow);
}
