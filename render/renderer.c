// Schedules the integrators' tiles and the denoiser's rows on the thread pool.
#include "render/renderer.h"

#include "core/base/pool_cancel.h"
#include "render/caustics/photons.h"
#include "render/denoise/denoise.h"
#include "render/integrators/integrators.h"
#include "render/interpolate/interpolate.h"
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
static int max_int(int a, int b) { return a > b ? a : b; }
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

// Whether the denoiser can read any of the tile's pixels.
static bool is_near_drawn_cells(const RenderJob *job, int left, int top) {
    int reach = (atrous_step(ATROUS_PASSES - 1) + CELL_SIDE - 1) / CELL_SIDE * CELL_SIDE;
    int x = max_int(left - reach, 0),
        width = min_int(left + PATH_TILE_WIDTH + reach, job->image->width) - x;
    for (int y = max_int(top - reach, 0);
         y < min_int(top + PATH_TILE_HEIGHT + reach, job->image->height); y += CELL_SIDE)
        if (cells_are_drawn(job->buffers->cells, x, y, width))
            return true;
    return false;
}

static void path_tile_task(void *context, size_t tile) {
    const RenderJob *job = context;
    size_t columns = path_tiles_across(job->image->width);
    int left = (int)(tile % columns) * PATH_TILE_WIDTH,
        top = job->top + (int)(tile / columns) * PATH_TILE_HEIGHT;
    if (is_near_drawn_cells(job, left, top))
        path_render_tile[job->isa](job->frame_scene, job->buffers, job->image, left, top);
}

static void row_task(void *context, size_t row) {
    const RenderJob *job = context;
    int y = job->top + (int)row;
    if (!cells_are_drawn(job->buffers->cells, 0, y, job->image->width))
        return;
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
    pool_try_run(pool,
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
    row_buffer_reshape(pool, &buffers->guides, buffer_rows, guide_plane_count(job->frame_scene),
                       width);
    for (size_t i = 0; i < COUNT_OF(buffers->signals); i++)
        row_buffer_reshape(pool, &buffers->signals[i], buffer_rows,
                           signal_plane_count(job->frame_scene), width);
    for (int top = 0; top - lag < height; top += slab) {
        if (top < height)
            trace_rows(pool, job, top, min_int(top + slab, height));
        int first = top;
        for (job->pass = 0; job->pass < STEPS; job->pass++) {
            first -= step_radius(job->pass);
            job->top = first > 0 ? first : 0;
            int rows = min_int(first + slab, height) - job->top;
            if (rows > 0)
                pool_try_run(pool, (size_t)rows, row_task, job);
        }
    }
}

// The scene must have its photons.
static void draw(Cpu cpu, const FrameScene *frame_scene, RenderBuffers *buffers, Image *image) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    FrameScene trained = *frame_scene;
    if (frame_scene->render_scene->interior) {
        buffers->pilot = buffers->pilot ? buffers->pilot : memory_new(1, sizeof(Pilot));
        pilot_train(buffers->pilot, cpu, &trained);
    }
    RenderJob job = {cpu.isa, &trained, buffers, image};
    if (settings->mode == MODE_PHONG)
        pool_try_run(cpu.pool, phong_tile_count(settings), phong_tile_task, &job);
    else if (settings->denoise)
        draw_denoised(cpu.pool, &job, buffers);
    else
        trace_rows(cpu.pool, &job, 0, settings->height);
}

static void shape_image(Image *image, const ResolvedSettings *settings) {
    image->is_16bit = settings->is_16bit;
    image_reshape(image, settings->width, settings->height, settings->transparent ? 4 : 3);
}

void renderer_draw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image) {
    shape_image(image, &frame_scene->render_scene->settings);
    buffers->copied_anchor = NULL;
    photons_build(cpu, frame_scene);
    draw(cpu, frame_scene, buffers, image);
}

void renderer_draw_anchor(Cpu cpu, FrameScene *frame_scene, const Frame *frame,
                          RenderBuffers *buffers, Anchor *anchor) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    scene_snapshot_take(&anchor->snapshot, frame_scene, frame);
    anchor_reshape(anchor, settings->width, settings->height);
    photons_build(cpu, frame_scene);
    buffers->anchor = anchor;
    draw(cpu, frame_scene, buffers, &(Image){settings->width, settings->height});
    buffers->anchor = NULL;
    if (!pool_is_cancelled(cpu.pool))
        anchor_repeat_edges(anchor, settings->width, settings->height);
}

RowSpan renderer_interpolate(Cpu cpu, FrameScene *frame_scene, const Frame *frame, AnchorPair pair,
                             RenderBuffers *buffers, Image *image) {
    bool is_first = !image->pixels.count;
    shape_image(image, &frame_scene->render_scene->settings);
    if (!buffers->reprojection)
        buffers->reprojection = memory_new(1, sizeof(Reprojection));
    Reprojection *reprojection = buffers->reprojection;
    reprojection_build(reprojection, frame_scene, frame, pair);
    if (!reprojection->is_copy || frame_scene->render_scene->settings.hides_planes)
        photons_build(cpu, frame_scene); // the shadow catcher reads them too
    const Anchor *copied = reprojection->is_copy ? reprojection->pair.anchors[0] : NULL;
    if (copied && copied == buffers->copied_anchor && copied->serial == buffers->copied_serial)
        return (RowSpan){0};
    buffers->copied_anchor = copied;
    buffers->copied_serial = copied ? copied->serial : 0;
    RowSpan changed = interpolate_frame(cpu, frame_scene, reprojection, image);
    CellModes cells = {reprojection->modes.items, reprojection->pitch};
    bool drawn = false;
    for (int y = changed.top; y < changed.bottom && !drawn; y += CELL_SIDE)
        drawn = cells_are_drawn(cells, 0, y, image->width);
    if (drawn) {
        buffers->cells = cells;
        draw(cpu, frame_scene, buffers, image);
        buffers->cells = (CellModes){0};
    }
    return is_first ? (RowSpan){0, image->height} : changed;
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

RowSpan renderer_redraw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image) {
    const ResolvedSettings *settings = &frame_scene->render_scene->settings;
    if (settings->mode == MODE_PHONG)
        dirty_regions_update(&buffers->dirty_regions, frame_scene);
    if (!buffers->dirty_regions.stable_frames) {
        renderer_draw(cpu, frame_scene, buffers, image);
        return (RowSpan){0, settings->height};
    }
    ARRAY_EXTEND(buffers->phong_tiles, phong_tile_count(settings));
    pool_try_run(cpu.pool, phong_tile_count(settings), phong_tile_task,
                 &(RenderJob){cpu.isa, frame_scene, buffers, image, .uses_dirty_regions = true});
    return redrawn_rows(buffers, settings);
}

void render_buffers_free(RenderBuffers *buffers) {
    dirty_regions_free(&buffers->dirty_regions);
    pilot_free(buffers->pilot);
    if (buffers->reprojection)
        reprojection_free(buffers->reprojection);
    free(buffers->reprojection);
    free(buffers->phong_tiles.items);
    free(buffers->guides.values.storage.items);
    for (size_t i = 0; i < COUNT_OF(buffers->signals); i++)
        free(buffers->signals[i].values.storage.items);
    *buffers = (RenderBuffers){0};
}
