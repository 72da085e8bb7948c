// What rays hit, by way of a Curtain where there is one. The answers are the trees' own.
#pragma once

#include "render/kernels/trace.h"

// One pass for each cell that the rays cross: most packets cross only one. For FIND_ANY, `depth`
// is how far along the curtain's order each ray ends. Returns the rays that need the trees.
KERNEL_INLINE Mask cross_curtain(const Stage *stage, const Curtain *curtain, Ints column, Ints row,
                                 Mask left, const Rays *rays, Real depth, Query query, Hits *hits) {
    Ints cell = (row & (curtain->rows - 1)) * curtain->columns + (column & (curtain->columns - 1));
    Mask crowded = mask_none(), searching = mask_without(hits->searching, left);
    while (mask_any(left)) {
        int32_t index = cell[mask_first(left)];
        hits->searching = left & ints_equal(cell, ints_all(index));
        left = mask_without(left, hits->searching);
        const CurtainItem *item = curtain->items.items + curtain->starts.items[index];
        const CurtainItem *end = curtain->items.items + curtain->starts.items[index + 1];
        if (end - item > MOST_IN_A_CELL) {
            crowded |= hits->searching;
            end = item;
        }
        for (; item < end; item++) {
            if (!mask_any(
                    hits->searching &
                    real_at_most(real_all(item->near), query == FIND_ANY ? depth : hits->distance)))
                break;
            if (item->handle & CURTAIN_BOX)
                try_body(stage, SHAPE_BOX, item->handle & ~CURTAIN_BOX, rays, query, hits);
            else
                try_body(stage, SHAPE_SPHERE, item->handle, rays, query, hits);
        }
        searching |= hits->searching;
    }
    hits->searching = searching;
    return crowded;
}

// For the camera's rays through those pixels.
KERNEL_INLINE Hits trace_from_camera(const Stage *stage, const Rays *rays, Ints x, Ints y,
                                     Mask active) {
    const Curtain *curtain = stage->curtains;
    if (!curtain->is_hung)
        return trace_nearest(stage, rays, active);
    Hits hits = hits_within(real_all(REAL_FAR), active);
    try_planes(stage, &stage->solid, rays, FIND_NEAREST, &hits);
    Mask crowded = cross_curtain(stage, curtain, x >> curtain->cell_bits, y >> curtain->cell_bits,
                                 active, rays, real_all(0), FIND_NEAREST, &hits);
    if (mask_any(crowded)) {
        Hits rest = trace_nearest(stage, rays, crowded);
        hits.distance = real_select(crowded, rest.distance, hits.distance);
        hits.body = ints_select(crowded, rest.body, hits.body);
    }
    return hits;
}

// The active rays that meet nothing but glass on their way to the lamp.
KERNEL_INLINE Mask trace_to_lamp(const Stage *stage, const Lamp *lamp, const Rays *rays,
                                 Mask active, Real reach) {
    const Curtain *curtain = lamp->curtain;
    if (!curtain)
        return trace_clear(stage, rays, active, reach, lamp->passes_planes);
    Hits hits = hits_within(reach, active);
    if (!lamp->passes_planes)
        try_planes(stage, &stage->solid, rays, FIND_ANY, &hits);
    Real across = real3_dot(rays->origin, real3_all(curtain->across)) - curtain->corner[0];
    Real down = real3_dot(rays->origin, real3_all(curtain->down)) - curtain->corner[1];
    Mask under =
        hits.searching & real_less(real_all(-1), real_min(across, down)) &
        real_less(real_max(across - curtain->extent[0], down - curtain->extent[1]), real_all(1));
    if (!mask_any(under))
        return hits.searching;
    Real depth = origin_rounding(rays) - real3_dot(rays->origin, real3_all(lamp->place));
    Mask crowded =
        cross_curtain(stage, curtain, ints_from_real(real_where(under, across)),
                      ints_from_real(real_where(under, down)), under, rays, depth, FIND_ANY, &hits);
    if (mask_any(crowded))
        return mask_without(hits.searching, crowded) |
               trace_clear(stage, rays, crowded, reach, true);
    return hits.searching;
}
