// What a packet of rays hits. The packet walks each tree together: a node is entered if any ray
// needs it.
//
// A ray's result must not depend on its neighbours, or packets of different widths would give
// different pixels. So the boxes are wide enough that rounding never hides a hit, and the nearest
// hit is chosen by distance and then by body, whatever the order in which they are met.
#pragma once

#include "geom/box.h"
#include "geom/plane.h"
#include "geom/sphere.h"
#include "render/stage.h"

#define KERNEL_INLINE static inline __attribute__((always_inline))

typedef struct {
    Real3 origin, direction; // the direction has length 1
} Rays;

enum { NO_BODY = -1 };

typedef struct {
    Real distance;
    Ints body;
    Mask searching;
} Hits;

typedef enum {
    FIND_NEAREST,
    FIND_ANY, // a ray stops searching at its first hit, and `body` is not set
} Query;

// The rays, as the test against a node's box wants them.
typedef struct {
    Real3 above, below; // the origin, moved each way by its own rounding
    Real3 inverse_direction;
} Probe;

KERNEL_INLINE Real3 body_from_world(const StagePose *pose, Real3 vector) {
    return (Real3){real3_dot(vector, real3_all(pose->axes[0])),
                   real3_dot(vector, real3_all(pose->axes[1])),
                   real3_dot(vector, real3_all(pose->axes[2]))};
}

KERNEL_INLINE Real3 world_from_body(const StagePose *pose, Real3 vector) {
    Real3 sum = real3_scale(real3_all(pose->axes[0]), vector.x);
    sum = real3_add_scaled(sum, real3_all(pose->axes[1]), vector.y);
    return real3_add_scaled(sum, real3_all(pose->axes[2]), vector.z);
}

KERNEL_INLINE void note_hit(Hits *hits, Query query, Real distance, int32_t body) {
    Mask nearer = real_less(distance, hits->distance);
    if (query == FIND_ANY) {
        hits->searching = mask_without(hits->searching, nearer);
        return;
    }
    nearer |= real_at_most(distance, hits->distance) & ints_less(ints_all(body), hits->body);
    nearer &= hits->searching;
    hits->distance = real_select(nearer, distance, hits->distance);
    hits->body = ints_select(nearer, ints_all(body), hits->body);
}

KERNEL_INLINE void try_sphere(const StageSphere *sphere, const Rays *rays, Query query,
                              Hits *hits) {
    Real3 origin = real3_sub(rays->origin, real3_all(sphere->centre));
    Span span = sphere_span(origin, rays->direction, real_all(sphere->radius));
    if (mask_any(span.met & hits->searching))
        note_hit(hits, query, span_first_hit(span), sphere->body);
}

KERNEL_INLINE void try_box(const StageSolid *box, const Rays *rays, Query query, Hits *hits) {
    Real3 origin =
        body_from_world(&box->pose, real3_sub(rays->origin, real3_all(box->pose.centre)));
    Span span =
        box_span(origin, body_from_world(&box->pose, rays->direction), real3_all(box->half));
    note_hit(hits, query, span_first_hit(span), box->body);
}

KERNEL_INLINE void try_plane(const StageSolid *plane, const Rays *rays, Query query, Hits *hits) {
    Real3 origin = real3_sub(rays->origin, real3_all(plane->pose.centre));
    Real distance = plane_first_hit(origin, rays->direction, real3_all(plane->pose.axes[1]));
    note_hit(hits, query, distance, plane->body);
}

KERNEL_INLINE bool may_hit(const Aabb *box, const Probe *probe, const Hits *hits) {
    Real3 low = {real_all(box->min[0]), real_all(box->min[1]), real_all(box->min[2])};
    Real3 high = {real_all(box->max[0]), real_all(box->max[1]), real_all(box->max[2])};
    Span span = span_between(real3_sub(low, probe->above), real3_sub(high, probe->below),
                             probe->inverse_direction);
    return mask_any(hits->searching & real_at_most(real_max(span.enter, real_all(0)),
                                                   real_min(span.leave, hits->distance)));
}

KERNEL_INLINE void walk_tree(const Stage *stage, ShapeKind kind, const Rays *rays,
                             const Probe *probe, Query query, Hits *hits) {
    const Bvh *tree = kind == SHAPE_SPHERE ? &stage->sphere_tree : &stage->box_tree;
    const BvhNode *node = tree->nodes.items;
    if (!tree->nodes.count || !may_hit(&node->box, probe, hits))
        return;
    // Bit k: the rays go down axis k, so a branch's upper child is the nearer.
    unsigned backward =
        (unsigned)mask_any(hits->searching & real_less(rays->direction.x, real_all(0))) |
        (unsigned)mask_any(hits->searching & real_less(rays->direction.y, real_all(0))) << 1 |
        (unsigned)mask_any(hits->searching & real_less(rays->direction.z, real_all(0))) << 2;
    const BvhNode *pending[BVH_MOST_DEPTH];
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
                if (kind == SHAPE_SPHERE)
                    try_sphere(&stage->spheres.items[i], rays, query, hits);
                else
                    try_box(&stage->boxes.items[i], rays, query, hits);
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

KERNEL_INLINE Hits trace(const Stage *stage, const Rays *rays, Mask active, Real reach, Query query,
                         bool passes_planes) {
    Hits hits = {reach, ints_all(NO_BODY), active};
    for (size_t i = 0; i < stage->planes.count && !passes_planes; i++)
        try_plane(&stage->planes.items[i], rays, query, &hits);
    Real3 rounding = real3_repeat(4 * STAGE_ROUNDING * real3_greatest(real3_abs(rays->origin)));
    Probe probe = {real3_add(rays->origin, rounding), real3_sub(rays->origin, rounding),
                   real3_safe_inverse(rays->direction)};
    walk_tree(stage, SHAPE_BOX, rays, &probe, query, &hits);
    walk_tree(stage, SHAPE_SPHERE, rays, &probe, query, &hits);
    return hits;
}

KERNEL_INLINE Hits trace_nearest(const Stage *stage, const Rays *rays, Mask active) {
    return trace(stage, rays, active, real_all(REAL_FAR), FIND_NEAREST, false);
}

// The active rays that meet nothing within their reach.
KERNEL_INLINE Mask trace_clear(const Stage *stage, const Rays *rays, Mask active, Real reach,
                               bool passes_planes) {
    return trace(stage, rays, active, reach, FIND_ANY, passes_planes).searching;
}
