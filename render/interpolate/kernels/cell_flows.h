// Turns the probes at the corners of LANES cells into each cell's mode and optical flow.
#pragma once

#include "render/integrators/kernels/light_context.h"
#include "render/reuse/reprojection.h"

// The flows at a cell's corners may differ by this, in pixels.
#define MAX_PARALLAX 2.f

// On a floor with a solid texture, detail as fine as a pixel hides errors that are so many times
// larger, and there is no edge for them to blur.
#define TEXTURE_MASKING 3.f

enum { CORNERS = 4 }; // top left, top right, bottom left, bottom right

typedef struct {
    Real flows[2 * ANCHORS][CORNERS];
    Real mode;
    Real masking; // added to the tolerances of its pixels, as a share of them
} CellFlows;

KERNEL_INLINE void load_corners(const Reprojection *reprojection, int row, int column, int plane,
                                Real corners[CORNERS]) {
    UNROLLED for (int k = 0; k < CORNERS; k++) corners[k] =
        real_load_unaligned(probe_row(reprojection, row + k / 2, plane) + column + k % 2);
}

KERNEL_INLINE Real max_corner(const Real a[CORNERS]) {
    return real_max(real_max(a[0], a[1]), real_max(a[2], a[3]));
}

KERNEL_INLINE Real min_corner(const Real a[CORNERS]) {
    return real_min(real_min(a[0], a[1]), real_min(a[2], a[3]));
}

KERNEL_INLINE Mask is_textured_floor(const FrameScene *scene, Ints instance, Mask active) {
    active &= mask_if(scene->render_scene->materials.any_relief);
    if (!mask_any(active))
        return active;
    ShadingLanes shading = shading_load(scene, instance, active);
    RecordLanes material_tail =
        record_load(scene->render_scene->materials.table.items, 2 * shading.material + 1, active);
    return shading.is_plane & ints_have_bit((Ints)material_tail.field[2], IS_PREFILTERED);
}

// A cell on a silhouette moves with what is in front, which keeps that edge sharp.
KERNEL_INLINE void follow_foreground(const FrameScene *scene, const Reprojection *reprojection,
                                     int row, int column, CellFlows *cells) {
    Real instances[CORNERS], distances[CORNERS];
    load_corners(reprojection, row, column, PROBE_INSTANCE, instances);
    Mask is_uniform = mask_all();
    for (int k = 1; k < CORNERS; k++)
        is_uniform &= ints_equal((Ints)instances[k], (Ints)instances[0]);
    int columns = (scene->render_scene->settings.width + CELL_SIDE - 1) / CELL_SIDE;
    cells->masking =
        real_where(is_textured_floor(
                       scene, (Ints)instances[0],
                       mask_and_not(is_uniform & mask_below(columns - column),
                                    ints_equal((Ints)instances[0], ints_splat(reprojection->sky)))),
                   real_splat(TEXTURE_MASKING - 1));
    load_corners(reprojection, row, column, PROBE_DISTANCE, distances);
    Real nearest = min_corner(distances);
    for (int plane = 0; plane < 2 * ANCHORS; plane++) {
        Real *flows = cells->flows[plane], front = flows[0];
        for (int k = 1; k < CORNERS; k++)
            front = real_select(real_less_equal(distances[k], nearest), flows[k], front);
        for (int k = 0; k < CORNERS; k++)
            flows[k] = real_select(is_uniform, flows[k], front);
    }
}

KERNEL_INLINE void cell_flows_load(const FrameScene *scene, const Reprojection *reprojection,
                                   int row, int column, CellFlows *cells) {
    *cells = (CellFlows){.mode = real_splat((float)reprojection->min_mode)};
    if (!reprojection_needs_probes(reprojection))
        return;
    Real corners[CORNERS], spread = real_splat(0);
    for (int plane = 0; plane < 2 * ANCHORS; plane++) {
        load_corners(reprojection, row, column, PROBE_FLOW + plane, cells->flows[plane]);
        spread =
            real_max(spread, max_corner(cells->flows[plane]) - min_corner(cells->flows[plane]));
    }
    follow_foreground(scene, reprojection, row, column, cells);
    load_corners(reprojection, row, column, PROBE_HIDDEN, corners);
    Mask is_torn = real_less(real_splat(MAX_PARALLAX), spread) | real_positive(max_corner(corners));
    load_corners(reprojection, row, column, PROBE_MODE, corners);
    cells->mode = real_max(real_max(cells->mode, max_corner(corners)),
                           real_where(is_torn, real_splat(CELL_RELIGHT)));
}
