// Schedules the integrators' tiles and the denoiser's rows on the thread pool.
#include "render/renderer.h"

#include "render/caustics/photons.h"
#include "render/denoise/denoise.h"
#include "render/integrators/integrators.h"
#include "render/pilot/pilot.h"

// Enough tiles per strip that threads seldom wait for the last one.
enum { TILES_PER_THREAD = 48 };

DECLARE_KERNEL(PhongTileKernel, phong_render_tile);
DECLARE_KERNEL(PathTileKernel, path_render_tile);
DECLARE_KERNEL(AtrousKernel, atrous_row);
DECLARE_KERNEL(DenoiseRowKernel, refine_shadows_row);
DECLARE_KERNEL(DenoiseRowKernel, remodulate_row);
DECLARE_KERNEL(ResolveKernel, resolve_row);

// The denoiser's steps after the a-trous passes.
enum { STEP_REMODULATE = ATROUS_PASSES, STEP_RESOLVE, STEPS };

typedef struct {
    Isa isa;
    const FrameScene *frame_scene;
    const RenderBuffers *buffers;
    Image *image;
    bool uses_dirty_regions;
    int top, pass; // of the current batch
} RenderJob;

static int min_int(int a, int b) { return a < b ? a : b; }
static size_t path_tiles_across(int width) {
    return pool_range_count((size_t)width, PATH_TILE_WIDTH);
}

static size_t phong_tile_count(const ResolvedSettings *settings) {
    return pool_range_count((size_t)settings->width, PHONG_TILE_WIDTH) *
           pool_range_count((size_t)settings->height, PHONG_TILE_HEIGHT);
}

static void phong_tile_task(void *context, size_t tile) {
    const RenderJob *job = context;
    size_t columns = pool_range_count((size_t)job->image->width, PHONG_TILE_WIDTH);
    TileRayBounds *tile_bounds = NULL;
    if (job->uses_dirty_regions) {
        PhongTileRecord *record = &job->buffers->phong_tiles.items[tile];
        tile_bounds = &record->tile_bounds;
        record->was_reused = !dirty_regions_overlap(&job->buffers->dirty_regions, tile_bounds);
        if (record->was_reused)
            return;
    }
    phong_render_tile[job->isa](job->frame_scene, job->image,
                                (int)(tile % columns) * PHONG_TILE_WIDTH,
                                (int)(tile / columns) * PHONG_TILE_HEIGHT, tile_bounds);
}

static void path_tile_task(void *context, size_t tile) {
    const RenderJob *job = context;
    size_t columns = path_tiles_across(job->image->width);
    path_render_tile[job->isa](job->frame_scene, job->buffers, job->image,
                               (int)(tile % columns) * PATH_TILE_WIDTH,
                               job->top + (int)(tile / columns) * PATH_TILE_HEIGHT);
}

static void row_task(void *context, size_t row) {
    const RenderJob *job = context;
    int y = job->top + (int)row;
    if (job->pass < ATROUS_PASSES)
        atrous_row[job->isa](job->frame_scene, job->buffers, job->pass, y);
    else if (job->pass == STEP_REMODULATE)
        remodulate_row[job->isa](job->frame_scene, job->buffers, y);
    else
        resolve_row[job->isa](job->frame_scene, job->buffers, job->image, y);
    if (job->pass == 0)
        refine_shadows_row[job->isa](job->frame_scene, job->buffers, y);
}

static void trace_rows(Pool *pool, RenderJob *job, int top, int bottom) {
    job->top = top;
    pool_run(pool,
             path_tiles_across(job->image->width) *
                 pool_range_count((size_t)(bottom - top), PATH_TILE_HEIGHT),
             path_tile_task, job);
}

static void clear_row(void *context, size_t row) {
    const RowBuffer *buffer = context;
    size_t floats = buffer->planes * buffer->pitch;
    memset(buffer->values.items + row * floats, 0, floats * sizeof(float));
}

static void row_buffer_reshape(Pool *pool, RowBuffer *buffer, int rows, size_t planes, int width) {
    size_t pitch = path_tiles_across(width) * PATH_TILE_WIDTH + 2 * ROW_MARGIN;
    // An odd number of cache lines keeps the planes from aliasing in the same cache sets.
    pitch += CACHE_LINE / sizeof(float);
    if (buffer->rows == (size_t)rows && buffer->planes == planes && buffer->width == width)
        return;
    buffer->rows = (size_t)rows;
    buffer->planes = planes;
    buffer->pitch = pitch;
    buffer->width = width;
    ALIGNED_RESIZE(buffer->values, buffer->rows * planes * pitch);
    pool_run(pool, buffer->rows, clear_row, buffer);
}

// How many rows beyond its own a step reads.
static int step_radius(int step) { return step < ATROUS_PASSES ? atrous_step(step) : 1; }

// The steps are pipelined down the image, each lagging the one before by its radius. Filter radii
// never shrink, so no pass overwrites a row that the previous pass has yet to read.
static void draw_denoised(Pool *pool, RenderJob *job, RenderBuffers *buffers) {
    int width = job->image->width, height = job->image->height;
    size_t min_tiles = TILES_PER_THREAD * (size_t)pool_threads(pool);
    int slab = PATH_TILE_HEIGHT *
               min_int((int)pool_range_count(min_tiles, path_tiles_across(width)), 4),
        lag = 0;
    for (int step = 0; step < STEPS; step++)
        lag += step_radius(step);
    int buffer_rows = slab + lag + atrous_step(ATROUS_PASSES - 1);
    row_buffer_reshape(pool, &buffers->guides, buffer_rows, GUIDE_PLANES, width);
    for (size_t i = 0; i < COUNT_OF(buffers->signals); i++)
        row_buffer_reshape(pool, &buffers->signals[i], buffer_rows, SIGNALS * PLANES_PER_SIGNAL,
                           width);
    for (int top = 0; top - lag < height; top += slab) {
        if (top < height)
            trace_rows(pool, job, top, min_int(top + slab, height));
        int first = top;
        for (job->pass = 0; job->pass < STEPS; job->pass++) {
            first -= step_radius(job->pass);
            job->top = first > 0 ? first : 0;
            int rows = min_int(first + slab, height) - job->top;
            if (rows > 0)
                pool_run(pool, (size_t)rows, row_task, job);
        }
    }
}

void renderer_draw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    image->is_16bit = settings->is_16bit;
    image_reshape(image, settings->width, settings->height, settings->transparent ? 4 : 3);
    photons_build(cpu, frame_scene);
    FrameScene trained = *frame_scene;
    if (frame_scene->render_scene->interior) {
        buffers->pilot = buffers->pilot ? buffers->pilot : memory_new(1, sizeof(Pilot));
        pilot_train(buffers->pilot, cpu, &trained);
    }
    RenderJob job = {cpu.isa, &trained, buffers, image};
    if (settings->mode == MODE_PHONG)
        pool_run(cpu.pool, phong_tile_count(settings), phong_tile_task, &job);
    else if (settings->denoise)
        draw_denoised(cpu.pool, &job, buffers);
    else
        trace_rows(cpu.pool, &job, 0, settings->height);
}

static RowSpan redrawn_rows(const RenderBuffers *buffers, const ResolvedSettings *settings) {
    RowSpan rows = {settings->height, 0};
    for (size_t tile = 0; tile < buffers->phong_tiles.count; tile++) {
        int top = (int)(tile / pool_range_count((size_t)settings->width, PHONG_TILE_WIDTH)) *
                  PHONG_TILE_HEIGHT;
        if (!buffers->phong_tiles.items[tile].was_reused)
            rows = (RowSpan){min_int(rows.top, top),
                             min_int(top + PHONG_TILE_HEIGHT, settings->height)};
    }
    return rows;
}

// In path mode, indirect light carries every change to every pixel, so nothing is reused.
RowSpan renderer_redraw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    if (settings->mode == MODE_PHONG)
        dirty_regions_update(&buffers->dirty_regions, frame_scene);
    if (!buffers->dirty_regions.stable_frames) {
        renderer_draw(cpu, frame_scene, buffers, image);
        return (RowSpan){0, settings->height};
    }
    ARRAY_EXTEND(buffers->phong_tiles, phong_tile_count(settings));
    pool_run(cpu.pool, phong_tile_count(settings), phong_tile_task,
             &(RenderJob){cpu.isa, frame_scene, buffers, image, .uses_dirty_regions = true});
    return redrawn_rows(buffers, settings);
}

void render_buffers_free(RenderBuffers *buffers) {
    dirty_regions_free(&buffers->dirty_regions);
    pilot_free(buffers->pilot);
    free(buffers->phong_tiles.items);
    free(buffers->guides.values.storage.items);
    for (size_t i = 0; i < COUNT_OF(buffers->signals); i++)
        free(buffers->signals[i].values.storage.items);
    *buffers = (RenderBuffers){0};
}
