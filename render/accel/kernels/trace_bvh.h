// What a packet of rays hits. The packet walks each tree together: a node is entered if any ray
// needs it.
//
// The boxes are wide enough that rounding never hides a hit, and the nearest hit is chosen by
// distance and then by body, so the order in which they are met does not matter.
#pragma once

#include "render/accel/kernels/intersect_shapes.h"

typedef struct {
    Real distance; // until there is a hit, how far to look
    Ints body;
    Mask searching;
} Hits;

KERNEL_INLINE Hits hits_within(Real reach, Mask active) {
    return (Hits){reach, ints_all(NO_BODY), active};
}

KERNEL_INLINE Mask hits_found(const Hits *hits) { return ints_less(ints_all(NO_BODY), hits->body); }

KERNEL_INLINE bool may_hit(const Aabb *box, const Probe *probe, const Hits *hits) {
    return mask_any(hits->searching & probe_box(probe, box, hits->distance).met);
}

KERNEL_INLINE void try_body(const FrameScene *stage, ShapeKind kind, uint32_t handle,
                            const Rays *rays, Query query, Hits *hits) {
    Placed placed = placed_for_all(stage, kind, handle, rays->time);
    Real distance = distance_to_any(stage, &placed, kind, ints_all((int32_t)handle), rays,
                                    hits->distance, hits->searching, query);
    Mask nearer = real_less(distance, hits->distance);
    if (query == FIND_ANY) {
        hits->searching = mask_without(hits->searching, nearer);
        return;
    }
    nearer |= real_at_most(distance, hits->distance) & ints_less(placed.body, hits->body);
    nearer &= hits->searching;
    hits->distance = real_select(nearer, distance, hits->distance);
    hits->body = ints_select(nearer, placed.body, hits->body);
}

KERNEL_INLINE void try_planes(const FrameScene *stage, const Troupe *troupe, const Rays *rays,
                              Query query, Hits *hits) {
    for (size_t i = 0; i < troupe->planes.count; i++) {
        uint32_t handle = troupe->planes.items[i] & ~(unsigned)HANDLE_SLICED;
        Placed plane = placed_for_all(stage, SHAPE_PLANE, handle, rays->time);
        // Most shadow rays and bounces head away, and are spared the division.
        Real height = plane_distance(real3_sub(rays->origin, plane.centre), plane.axes.y);
        Mask above = real_positive(height),
             rising = real_positive(real3_dot(rays->direction, plane.axes.y));
        if (mask_any(hits->searching & (above ^ rising)))
            try_body(stage, SHAPE_PLANE, handle, rays, query, hits);
    }
}

KERNEL_INLINE void walk_tree(const FrameScene *stage, const Troupe *troupe, ShapeKind kind,
                             const Rays *rays, const Probe *probe, Query query, Hits *hits) {
    const Bvh *tree = &troupe->trees[tree_of((int32_t)kind)].binary;
    const BvhNode *node = tree->nodes.items;
    if (!tree->nodes.count || !may_hit(&node->box, probe, hits))
        return;
    unsigned backward = backward_axes(rays->direction, hits->searching);
    const BvhNode *pending[BVH_MAX_DEPTH];
    int top = 0;
    for (;;) {
        if (!node->count) {
            unsigned nearer = backward >> node->axis & 1;
            const BvhNode *children = &tree->nodes.items[node->first];
            pending[top++] = &children[nearer ^ 1];
            node = &children[nearer];
            if (may_hit(&node->box, probe, hits))
                continue;
        } else {
            for (uint32_t i = node->first; i < node->first + node->count; i++) {
                const BvhItem *item = &tree->items.items[i];
                // Finding a sliced body's place for each ray costs more than testing its box.
                if (node->count == 1 || !(item->id & HANDLE_SLICED) ||
                    may_hit(&item->box, probe, hits))
                    try_body(stage, kind, item->id, rays, query, hits);
            }
            if (query == FIND_ANY && !mask_any(hits->searching))
                return;
        }
        do {
            if (top == 0)
                return;
            node = pending[--top];
        } while (!may_hit(&node->box, probe, hits));
    }
}

// This takes copies, so that the other shapes' rays and hits can stay in registers.
KERNEL_FUNCTION Hits walk_sundries(const FrameScene *stage, const Troupe *troupe, Rays rays,
                                   Query query, Hits hits) {
    Probe probe = probe_for(&rays);
    walk_tree(stage, troupe, SHAPE_SUNDRY, &rays, &probe, query, &hits);
    return hits;
}

KERNEL_INLINE void walk_trees(const FrameScene *stage, const Troupe *troupe, const Rays *rays,
                              Query query, Hits *hits) {
    Probe probe = probe_for(rays);
    walk_tree(stage, troupe, SHAPE_BOX, rays, &probe, query, hits);
    walk_tree(stage, troupe, SHAPE_SPHERE, rays, &probe, query, hits);
    if (troupe->trees[TREE_OF_SUNDRIES].binary.items.count)
        *hits = walk_sundries(stage, troupe, *rays, query, *hits);
}

KERNEL_FUNCTION void trace_troupe(const FrameScene *stage, const Troupe *troupe, const Rays *rays,
                                  Hits *result) {
    Hits hits = *result;
    try_planes(stage, troupe, rays, FIND_NEAREST, &hits);
    walk_trees(stage, troupe, rays, FIND_NEAREST, &hits);
    *result = hits;
}

KERNEL_INLINE Hits trace_nearest(const FrameScene *stage, const Rays *rays, Mask active) {
    Hits hits = hits_within(real_all(REAL_FAR), active);
    if (!stage->glass.is_empty) // first, since that cuts short the search of a ray inside it
        trace_troupe(stage, &stage->glass, rays, &hits);
    trace_troupe(stage, &stage->solid, rays, &hits);
    return hits;
}

// The active rays that meet nothing but glass within their reach.
KERNEL_FUNCTION Mask trace_clear(const FrameScene *stage, const Rays *rays, Mask active, Real reach,
                                 bool passes_planes) {
    Hits hits = hits_within(reach, active);
    if (!passes_planes)
        try_planes(stage, &stage->solid, rays, FIND_ANY, &hits);
    walk_trees(stage, &stage->solid, rays, FIND_ANY, &hits);
    return hits.searching;
}
