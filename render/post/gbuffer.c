// Schedules the G-buffer's tiles on the thread pool.
#include "render/post/gbuffer.h"

#include "core/base/pool_cancel.h"

DECLARE_KERNEL(GBufferKernel, gbuffer_trace);

enum { MAX_LANES = 16, MAX_PACKET_SIDE = 4, ARRAYS = 11 };

typedef struct {
    Isa isa;
    const FrameScene *frame_scene;
    GBufferFormat format;
    GBufferTask *task;
    void *context;
} GBufferJob;

static int round_up(int value, int multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// Free its `body`. A row or column beyond the last may be read, a whole register at a time.
static GBuffer gbuffer_allocate(GBufferFormat format) {
    int pitch = round_up(GBUFFER_TILE_WIDTH * format.supersampling + 2 * format.margin, MAX_LANES);
    int rows = GBUFFER_TILE_HEIGHT * format.supersampling + 2 * format.margin + 1;
    size_t count = (size_t)pitch * (size_t)rows;
    int32_t *memory = memory_new(count * (format.has_surfaces ? ARRAYS : 2), sizeof *memory);
    GBuffer gbuffer = {format, .pitch = pitch, .body = memory, .depth = (float *)(memory + count)};
    if (!format.has_surfaces)
        return gbuffer;
    gbuffer.object = memory + 2 * count;
    gbuffer.size = (float *)(memory + 3 * count);
    gbuffer.visibility = (float *)(memory + 10 * count);
    for (size_t axis = 0; axis < 3; axis++) {
        gbuffer.point[axis] = (float *)(memory + (4 + axis) * count);
        gbuffer.normal[axis] = (float *)(memory + (7 + axis) * count);
    }
    return gbuffer;
}

static void trace_tile_row(void *context, PoolRange rows) {
    const GBufferJob *job = context;
    int width = job->frame_scene->render_scene->settings.width;
    int factor = job->format.supersampling, margin = job->format.margin;
    GBuffer gbuffer = gbuffer_allocate(job->format);
    for (int left = 0; left < width; left += GBUFFER_TILE_WIDTH) {
        SampleRect pixels = {left, (int)rows.first,
                             width - left < GBUFFER_TILE_WIDTH ? width - left : GBUFFER_TILE_WIDTH,
                             (int)(rows.end - rows.first)};
        gbuffer.pixels = pixels;
        gbuffer.samples =
            (SampleRect){left * factor - margin, pixels.top * factor - margin,
                         pixels.width * factor + 2 * margin, pixels.height * factor + 2 * margin};
        gbuffer_trace[job->isa](job->frame_scene, &gbuffer);
        job->task(job->context, &gbuffer);
    }
    free(gbuffer.body);
}

void gbuffer_visit(Cpu cpu, const FrameScene *frame_scene, GBufferFormat format, GBufferTask *task,
                   void *context) {
    // So that a packet lies within one cell of the camera's grid.
    format.margin = round_up(format.margin, MAX_PACKET_SIDE);
    pool_try_run_ranges(cpu.pool, (size_t)frame_scene->render_scene->settings.height,
                        GBUFFER_TILE_HEIGHT, trace_tile_row,
                        &(GBufferJob){cpu.isa, frame_scene, format, task, context});
}
