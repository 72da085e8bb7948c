// Turns the probes at the corners of LANES cells into each cell's mode and optical flow.
#pragma once

#include "render/base/kernels/kernel.h"
#include "render/reuse/reprojection.h"

// The flows at a cell's corners may differ by this, in pixels.
#define MAX_PARALLAX 2.f

enum { CORNERS = 4 }; // top left, top right, bottom left, bottom right

typedef struct {
    Real flows[2 * ANCHORS][CORNERS];
    Real mode;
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

// A cell on a silhouette moves with what is in front, which keeps that edge sharp.
KERNEL_INLINE void follow_foreground(const Reprojection *reprojection, int row, int column,
                                     CellFlows *cells) {
    Real instances[CORNERS], distances[CORNERS];
    load_corners(reprojection, row, column, PROBE_INSTANCE, instances);
    Mask is_uniform = mask_all();
    for (int k = 1; k < CORNERS; k++)
        is_uniform &= ints_equal((Ints)instances[k], (Ints)instances[0]);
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

KERNEL_INLINE void cell_flows_load(const Reprojection *reprojection, int row, int column,
                                   CellFlows *cells) {
    *cells = (CellFlows){.mode = real_splat((float)reprojection->min_mode)};
    if (!reprojection_needs_probes(reprojection))
        return;
    Real corners[CORNERS], spread = real_splat(0);
    for (int plane = 0; plane < 2 * ANCHORS; plane++) {
        load_corners(reprojection, row, column, PROBE_FLOW + plane, cells->flows[plane]);
        spread =
            real_max(spread, max_corner(cells->flows[plane]) - min_corner(cells->flows[plane]));
    }
    follow_foreground(reprojection, row, column, cells);
    load_corners(reprojection, row, column, PROBE_HIDDEN, corners);
    Mask is_torn = real_less(real_splat(MAX_PARALLAX), spread) | real_positive(max_corner(corners));
    load_corners(reprojection, row, column, PROBE_MODE, corners);
    cells->mode = real_max(real_max(cells->mode, max_corner(corners)),
                           real_where(is_torn, real_splat(CELL_RELIGHT)));
}
