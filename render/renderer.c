#include "render/renderer.h"

// Enough tiles at a time that threads seldom wait for the last one.
enum { TILES_A_THREAD = 48 };

KERNEL_BUILDS(PanelKernel, draw_panel);
KERNEL_BUILDS(TileKernel, trace_tile);
KERNEL_BUILDS(SmoothKernel, smooth_row);
KERNEL_BUILDS(RowKernel, refine_row);
KERNEL_BUILDS(RowKernel, compose_row);
KERNEL_BUILDS(PrintKernel, print_row);

// The denoiser's steps after its passes.
enum { STEP_COMPOSE = SMOOTHING_PASSES, STEP_PRINT, STEPS };

typedef struct {
    Isa isa;
    const FrameScene *stage;
    const RenderBuffers *canvas;
    Image *image;
    bool follows_changes;
    int top, pass; // of the work in hand
} Drawing;

static int least(int a, int b) { return a < b ? a : b; }
static size_t tiles_across(int width) { return piece_count((size_t)width, TILE_WIDTH); }

static size_t panel_count(const ResolvedSettings *plan) {
    return piece_count((size_t)plan->width, PANEL_WIDTH) *
           piece_count((size_t)plan->height, PANEL_HEIGHT);
}

static void panel_task(void *context, size_t panel) {
    const Drawing *drawing = context;
    size_t across = piece_count((size_t)drawing->image->width, PANEL_WIDTH);
    Sightlines *sightlines = NULL;
    if (drawing->follows_changes) {
        PanelRecord *record = &drawing->canvas->panels.items[panel];
        sightlines = &record->sightlines;
        record->was_kept = !changes_cross(&drawing->canvas->changes, sightlines);
        if (record->was_kept)
            return;
    }
    draw_panel[drawing->isa](drawing->stage, drawing->image, (int)(panel % across) * PANEL_WIDTH,
                             (int)(panel / across) * PANEL_HEIGHT, sightlines);
}

static void tile_task(void *context, size_t tile) {
    const Drawing *drawing = context;
    size_t across = tiles_across(drawing->image->width);
    trace_tile[drawing->isa](drawing->stage, drawing->canvas, drawing->image,
                             (int)(tile % across) * TILE_WIDTH,
                             drawing->top + (int)(tile / across) * TILE_HEIGHT);
}

static void row_task(void *context, size_t row) {
    const Drawing *drawing = context;
    int y = drawing->top + (int)row;
    if (drawing->pass < SMOOTHING_PASSES)
        smooth_row[drawing->isa](drawing->stage, drawing->canvas, drawing->pass, y);
    else if (drawing->pass == STEP_COMPOSE)
        compose_row[drawing->isa](drawing->stage, drawing->canvas, y);
    else
        print_row[drawing->isa](drawing->stage, drawing->canvas, drawing->image, y);
    if (drawing->pass == 0)
        refine_row[drawing->isa](drawing->stage, drawing->canvas, y);
}

static void trace_rows(Pool *pool, Drawing *drawing, int top, int bottom) {
    drawing->top = top;
    pool_run(pool,
             tiles_across(drawing->image->width) * piece_count((size_t)(bottom - top), TILE_HEIGHT),
             tile_task, drawing);
}

static void clear_row(void *context, size_t row) {
    const Band *band = context;
    size_t floats = band->planes * band->pitch;
    memset(band->values.items + row * floats, 0, floats * sizeof(float));
}

static void band_shape(Pool *pool, Band *band, int rows, size_t planes, int width) {
    size_t pitch = tiles_across(width) * TILE_WIDTH + 2 * BAND_MARGIN;
    // An odd number of cache lines keeps the planes from crowding into the same cache sets.
    pitch += CACHE_LINE / sizeof(float);
    if (band->rows == (size_t)rows && band->planes == planes && band->width == width)
        return;
    band->rows = (size_t)rows;
    band->planes = planes;
    band->pitch = pitch;
    band->width = width;
    RECORDS_RESIZE(band->values, band->rows * planes * pitch);
    pool_run(pool, band->rows, clear_row, band);
}

// How many rows beyond its own a step reads.
static int step_reach(int step) { return step < SMOOTHING_PASSES ? pass_reach(step) : 1; }

// Each step follows the one before down the picture, as closely as its reach allows. No filter
// reaches less far than the one before, so none overwrites a row that that one has yet to read.
static void draw_denoised(Pool *pool, Drawing *drawing, RenderBuffers *canvas) {
    int width = drawing->image->width, height = drawing->image->height;
    size_t wanted = TILES_A_THREAD * (size_t)pool_threads(pool);
    int strip = TILE_HEIGHT * least((int)piece_count(wanted, tiles_across(width)), 4), lag = 0;
    for (int step = 0; step < STEPS; step++)
        lag += step_reach(step);
    int rows_kept = strip + lag + pass_reach(SMOOTHING_PASSES - 1);
    band_shape(pool, &canvas->guides, rows_kept, GUIDE_PLANES, width);
    for (size_t i = 0; i < COUNT_OF(canvas->signals); i++)
        band_shape(pool, &canvas->signals[i], rows_kept, SIGNALS * PLANES_A_SIGNAL, width);
    for (int top = 0; top - lag < height; top += strip) {
        if (top < height)
            trace_rows(pool, drawing, top, least(top + strip, height));
        int first = top;
        for (drawing->pass = 0; drawing->pass < STEPS; drawing->pass++) {
            first -= step_reach(drawing->pass);
            drawing->top = first > 0 ? first : 0;
            int rows = least(first + strip, height) - drawing->top;
            if (rows > 0)
                pool_run(pool, (size_t)rows, row_task, drawing);
        }
    }
}

void renderer_draw(Cpu cpu, const FrameScene *stage, RenderBuffers *canvas, Image *image) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    image->deep = plan->deep;
    image_reshape(image, plan->width, plan->height, plan->transparent ? 4 : 3);
    Drawing drawing = {cpu.isa, stage, canvas, image};
    if (plan->mode == MODE_PHONG)
        pool_run(cpu.pool, panel_count(plan), panel_task, &drawing);
    else if (plan->denoise)
        draw_denoised(cpu.pool, &drawing, canvas);
    else
        trace_rows(cpu.pool, &drawing, 0, plan->height);
}

static RowSpan redrawn_rows(const RenderBuffers *canvas, const ResolvedSettings *plan) {
    RowSpan rows = {plan->height, 0};
    for (size_t panel = 0; panel < canvas->panels.count; panel++) {
        int top = (int)(panel / piece_count((size_t)plan->width, PANEL_WIDTH)) * PANEL_HEIGHT;
        if (!canvas->panels.items[panel].was_kept)
            rows = (RowSpan){least(rows.top, top), least(top + PANEL_HEIGHT, plan->height)};
    }
    return rows;
}

// In path mode, bounced light brings every change to every part of the picture.
RowSpan renderer_redraw(Cpu cpu, const FrameScene *stage, RenderBuffers *canvas, Image *image) {
    const ResolvedSettings *plan = &stage->render_scene->plan;
    if (plan->mode == MODE_PHONG)
        changes_find(&canvas->changes, stage);
    if (!canvas->changes.calm_frames) {
        renderer_draw(cpu, stage, canvas, image);
        return (RowSpan){0, plan->height};
    }
    ARRAY_EXTEND(canvas->panels, panel_count(plan));
    pool_run(cpu.pool, panel_count(plan), panel_task,
             &(Drawing){cpu.isa, stage, canvas, image, .follows_changes = true});
    return redrawn_rows(canvas, plan);
}

void render_buffers_free(RenderBuffers *canvas) {
    changes_free(&canvas->changes);
    free(canvas->panels.items);
    free(canvas->guides.values.room.items);
    for (size_t i = 0; i < COUNT_OF(canvas->signals); i++)
        free(canvas->signals[i].values.room.items);
    *canvas = (RenderBuffers){0};
}
