#include "render/interpolate/interpolate.h"

#include "core/base/pool_cancel.h"
#include "render/integrators/integrators.h"

DECLARE_KERNEL(ProbeKernel, probe_corners);
DECLARE_KERNEL(WarpKernel, warp_cells);

// Cells. A packet of any width fits a row a whole number of times.
enum { PITCH_STEP = 16 };

typedef struct {
    Isa isa;
    const FrameScene *frame_scene;
    const Reprojection *reprojection;
    Image *image;
} InterpolationJob;

static void probe_task(void *context, size_t row) {
    const InterpolationJob *job = context;
    probe_corners[job->isa](job->frame_scene, job->reprojection, (int)row);
}

static void warp_task(void *context, size_t row) {
    const InterpolationJob *job = context;
    warp_cells[job->isa](job->frame_scene, job->reprojection, job->image, (int)row);
}

RowSpan interpolate_frame(Cpu cpu, const FrameScene *frame_scene, Reprojection *reprojection,
                          Image *image) {
    size_t rows = pool_range_count((size_t)image->height, CELL_SIDE),
           tile_rows = pool_range_count((size_t)image->height, PATH_TILE_HEIGHT);
    size_t pitch = reprojection->pitch =
        (pool_range_count((size_t)image->width, (size_t)PITCH_STEP * CELL_SIDE) + 1) * PITCH_STEP;
    ALIGNED_RESIZE(reprojection->probes, (rows + 1) * PROBE_PLANES * pitch);
    reprojection->modes.count = 0;
    ARRAY_EXTEND(reprojection->modes, tile_rows * (PATH_TILE_HEIGHT / CELL_SIDE) * pitch);
    ARRAY_RESIZE(reprojection->changed_rows, rows);
    InterpolationJob job = {cpu.isa, frame_scene, reprojection, image};
    if (reprojection_needs_probes(reprojection))
        pool_try_run(cpu.pool, rows + 1, probe_task, &job);
    if (!pool_try_run(cpu.pool, rows, warp_task, &job))
        return (RowSpan){0};
    RowSpan changed = {image->height, 0};
    for (int row = 0; row < (int)rows; row++) {
        if (!reprojection->changed_rows.items[row])
            continue;
        changed.top = changed.bottom ? changed.top : row * CELL_SIDE;
        changed.bottom = row + 1 < (int)rows ? (row + 1) * CELL_SIDE : image->height;
    }
    return changed;
}
