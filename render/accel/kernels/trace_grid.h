// What rays hit, by way of a Curtain where there is one. The answers are the trees' own.
#pragma once

#include "render/integrators/kernels/glass_shadow.h"

typedef struct {
    const CurtainItem *first, *end;
} CellItems;

KERNEL_INLINE CellItems items_in(const Curtain *curtain, int32_t cell) {
    const uint32_t *start = curtain->starts.items + cell;
    return (CellItems){curtain->items.items + start[0], curtain->items.items + start[1]};
}

KERNEL_INLINE void try_item(const FrameScene *stage, const CurtainItem *item, const Rays *rays,
                            Query query, Hits *hits) {
    if (__builtin_expect(item->handle & CURTAIN_SUNDRY, 0))
        try_body(stage, SHAPE_SUNDRY, item->handle & CURTAIN_HANDLE, rays, query, hits);
    else if (item->handle & CURTAIN_BOX)
        try_body(stage, SHAPE_BOX, item->handle & CURTAIN_HANDLE, rays, query, hits);
    else
        try_body(stage, SHAPE_SPHERE, item->handle & CURTAIN_HANDLE, rays, query, hits);
}

// The lanes whose pixels the cell serves along one axis.
KERNEL_INLINE Mask served_by(const Curtain *curtain, int32_t cell, Ints pixel) {
    Ints offset = pixel - (cell << curtain->cell_bits);
    return ints_less(ints_all(-1), offset) &
           ints_less(offset, ints_all((1 << curtain->cell_bits) + curtain->overhang));
}

// For the camera's rays through those pixels. It makes a pass for each cell that they need, and
// most packets need only one.
KERNEL_INLINE Hits cross_from_camera(const FrameScene *stage, const Rays *rays, Ints x, Ints y) {
    const Curtain *curtain = stage->curtains;
    if (!curtain->is_hung)
        return trace_nearest(stage, rays, mask_all());
    Hits hits = hits_within(real_all(REAL_FAR), mask_all());
    try_planes(stage, &stage->solid, rays, FIND_NEAREST, &hits);
    Mask crowded = mask_none();
    for (Mask left = mask_all(); mask_any(left); left = mask_without(left, hits.searching)) {
        int32_t column = x[mask_first(left)] >> curtain->cell_bits,
                row = y[mask_first(left)] >> curtain->cell_bits;
        hits.searching = left & served_by(curtain, column, x) & served_by(curtain, row, y);
        CellItems items = items_in(curtain, (row & (curtain->rows - 1)) * curtain->columns +
                                                (column & (curtain->columns - 1)));
        if (items.end - items.first > MAX_IN_A_CELL) {
            crowded |= hits.searching;
            continue;
        }
        for (const CurtainItem *item = items.first;
             item < items.end &&
             mask_any(hits.searching & real_at_most(real_all(item->near), hits.distance));
             item++)
            try_item(stage, item, rays, FIND_NEAREST, &hits);
    }
    if (mask_any(crowded)) {
        Hits rest = trace_nearest(stage, rays, crowded);
        hits.distance = real_select(crowded, rest.distance, hits.distance);
        hits.body = ints_select(crowded, rest.body, hits.body);
    }
    hits.searching = mask_all();
    return hits;
}

// Where planes show only their shadows, a ray that ends on one has found no body.
KERNEL_INLINE Hits trace_from_camera(const FrameScene *stage, const Rays *rays, Ints x, Ints y) {
    Hits hits = cross_from_camera(stage, rays, x, y);
    for (size_t i = 0; stage->render_scene->plan.hides_planes && i < stage->solid.planes.count;
         i++) {
        Ints plane = ints_all(stage->placings.items[stage->solid.planes.items[i] / 2].body);
        hits.body = ints_select(ints_equal(hits.body, plane), ints_all(NO_BODY), hits.body);
    }
    return hits;
}

// Rays that meet nothing but glass, and those of them that may meet some.
typedef struct {
    Mask clear, by_glass;
} Passage;

// One pass for each cell that the rays cross. `depth` is how far along the curtain's order each
// ray starts.
KERNEL_INLINE Passage cross_to_sun(const FrameScene *stage, const Curtain *curtain,
                                   const Rays *rays, Ints cell, Real depth, Real reach, Mask left) {
    Passage passage = {mask_none(), mask_none()};
    while (mask_any(left)) {
        int32_t index = cell[mask_first(left)];
        Hits hits = hits_within(reach, left & ints_equal(cell, ints_all(index)));
        left = mask_without(left, hits.searching);
        CellItems items = items_in(curtain, index);
        if (items.end - items.first > MAX_IN_A_CELL) {
            passage.clear |= trace_clear(stage, rays, hits.searching, reach, true);
            passage.by_glass |= hits.searching;
            continue;
        }
        for (const CurtainItem *item = items.first;
             item < items.end &&
             mask_any(hits.searching & real_at_most(real_all(item->near), depth));
             item++) {
            if (item->handle & CURTAIN_GLASS)
                passage.by_glass |= hits.searching;
            else
                try_item(stage, item, rays, FIND_ANY, &hits);
        }
        passage.clear |= hits.searching;
    }
    return passage;
}

KERNEL_INLINE Passage passage_to(const FrameScene *stage, const Lamp *lamp, const Rays *rays,
                                 Mask active, Real reach) {
    const Curtain *curtain = lamp->curtain;
    if (!curtain)
        return (Passage){trace_clear(stage, rays, active, reach, lamp->passes_planes), active};
    Hits hits = hits_within(reach, active);
    if (!lamp->passes_planes)
        try_planes(stage, &stage->solid, rays, FIND_ANY, &hits);
    Real across = real3_dot(rays->origin, real3_all(curtain->across)) - curtain->corner[0];
    Real down = real3_dot(rays->origin, real3_all(curtain->down)) - curtain->corner[1];
    Mask under =
        hits.searching & real_less(real_all(-1), real_min(across, down)) &
        real_less(real_max(across - curtain->extent[0], down - curtain->extent[1]), real_all(1));
    if (!mask_any(under))
        return (Passage){hits.searching, mask_none()};
    Ints cell = (ints_from_real(real_where(under, down)) & (curtain->rows - 1)) * curtain->columns +
                (ints_from_real(real_where(under, across)) & (curtain->columns - 1));
    Real depth = origin_rounding(rays) - real3_dot(rays->origin, real3_all(lamp->place));
    Passage passage = cross_to_sun(stage, curtain, rays, cell, depth, reach, under);
    passage.clear |= mask_without(hits.searching, under);
    return passage;
}

// The share of the lamp's light that comes down each ray. Those that get none stop being active.
KERNEL_INLINE Real3 trace_to_lamp(const FrameScene *stage, const Lamp *lamp, const Rays *rays,
                                  Real reach, Mask *active) {
    Passage passage = passage_to(stage, lamp, rays, *active, reach);
    *active = passage.clear;
    if (stage->glass.is_empty || !mask_any(passage.clear & passage.by_glass))
        return real3_of(1);
    return through_glass(stage, rays, reach, passage.clear & passage.by_glass);
}
