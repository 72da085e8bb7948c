// Packet traversal of the top-level BVHs: a node is entered if any ray of the packet hits it.
// AABBs are padded so that rounding never hides a hit, and ties in distance go to the lower body,
// so the result does not depend on traversal order.
#pragma once

#include "render/trace/kernels/intersect_bonds.h"
#include "render/trace/kernels/intersect_shapes.h"

typedef struct {
    Real distance; // t_max until there is a hit
    Ints body;
    Mask active;
} HitLanes;

KERNEL_INLINE HitLanes hits_begin(Real t_max, Mask active) {
    return (HitLanes){t_max, ints_splat(NO_BODY), active};
}

KERNEL_INLINE Mask hits_found(const HitLanes *hits) {
    return ints_less(ints_splat(NO_BODY), hits->body);
}

KERNEL_INLINE bool may_hit(const Aabb *box, const SlabRay *slab_ray, const HitLanes *hits) {
    return mask_any(hits->active & intersect_aabb(slab_ray, box, hits->distance).intersects);
}

KERNEL_INLINE void test_instance(const FrameScene *scene, ShapeKind kind, uint32_t handle,
                                 const Rays *rays, RayQuery query, HitLanes *hits) {
    InstanceLanes instance = instance_broadcast(scene, kind, handle, rays->time);
    Real distance;
    if (kind == SHAPE_GENERIC && is_whole_ellipsoid(scene, handle)) {
        distance = intersect_ellipsoid(&instance, rays);
    } else if (kind == SHAPE_SPHERE && __builtin_expect(scene->bonds.count > 0, 0)) {
        Mask near = rays_in_reach(rays, instance.centre,
                                  real_splat(scene->bonds.spheres.items[handle / 2].reach),
                                  hits->distance, hits->active);
        if (!mask_any(near))
            return;
        Rays copy = *rays; // so that the caller's can stay in registers
        distance = intersect_bonded_sphere(scene, handle, &copy,
                                           query == ANY_HIT ? hits->distance : real_splat(0), near);
    } else {
        distance = intersect_instance(scene, &instance, kind, ints_splat((int32_t)handle), rays,
                                      hits->distance, hits->active, query);
    }
    Mask closer = real_less(distance, hits->distance);
    if (query == ANY_HIT) {
        hits->active = mask_and_not(hits->active, closer);
        return;
    }
    closer |= real_less_equal(distance, hits->distance) & ints_less(instance.body, hits->body);
    closer &= hits->active;
    hits->distance = real_select(closer, distance, hits->distance);
    hits->body = ints_select(closer, instance.body, hits->body);
}

KERNEL_INLINE void test_planes(const FrameScene *scene, const Accel *accel, const Rays *rays,
                               RayQuery query, HitLanes *hits) {
    for (size_t i = 0; i < accel->planes.count; i++) {
        uint32_t handle = accel->planes.items[i] & ~(unsigned)HANDLE_SLICED;
        InstanceLanes plane = instance_broadcast(scene, SHAPE_PLANE, handle, rays->time);
        // Most shadow and bounce rays point away from the plane, and skip the division.
        Real height = plane_distance(real3_sub(rays->origin, plane.centre), plane.axes.y);
        Mask above = real_positive(height),
             rising = real_positive(real3_dot(rays->direction, plane.axes.y));
        if (mask_any(hits->active & (above ^ rising)))
            test_instance(scene, SHAPE_PLANE, handle, rays, query, hits);
    }
}

// By a margin, relative to its distance, that is far above the rounding of a ray's clipped span.
KERNEL_INLINE bool is_cut_away(const FrameClipPlane *cut, const Aabb *box) {
    Float3 n = cut->normal;
    float x = n.x > 0 ? box->min[0] : box->max[0], y = n.y > 0 ? box->min[1] : box->max[1],
          z = n.z > 0 ? box->min[2] : box->max[2];
    return n.x * x + n.y * y + n.z * z - cut->offset > 1e-3f * (fabsf(x) + fabsf(y) + fabsf(z));
}

KERNEL_INLINE void traverse_bvh(const FrameScene *scene, const Accel *accel, ShapeKind kind,
                                const Rays *rays, const SlabRay *slab_ray, RayQuery query,
                                bool skips_cut_nodes, HitLanes *hits) {
    const Bvh *bvh = &accel->bvhs[accel_bvh_index((int32_t)kind)].binary;
    const BvhNode *node = bvh->nodes.items;
    if (!bvh->nodes.count || !may_hit(&node->box, slab_ray, hits))
        return;
    unsigned signs = direction_signs(rays->direction, hits->active);
    const BvhNode *stack[BVH_MAX_DEPTH];
    int top = 0;
    for (;;) {
        if (skips_cut_nodes && is_cut_away(&scene->cut, &node->box)) {
            // Nothing in it can be hit.
        } else if (!node->count) {
            unsigned near_child = signs >> node->axis & 1;
            const BvhNode *children = &bvh->nodes.items[node->first];
            stack[top++] = &children[near_child ^ 1];
            node = &children[near_child];
            if (may_hit(&node->box, slab_ray, hits))
                continue;
        } else {
            for (uint32_t i = node->first; i < node->first + node->count; i++) {
                const BvhItem *item = &bvh->items.items[i];
                // Gathering a sliced instance's transform per ray costs more than testing its AABB.
                if (node->count == 1 || !(item->id & HANDLE_SLICED) ||
                    may_hit(&item->box, slab_ray, hits))
                    test_instance(scene, kind, item->id, rays, query, hits);
            }
            if (query == ANY_HIT && !mask_any(hits->active))
                return;
        }
        do {
            if (top == 0)
                return;
            node = stack[--top];
        } while (!may_hit(&node->box, slab_ray, hits));
    }
}

// By value, so that the other shapes' rays and hits can stay in registers.
KERNEL_FUNCTION HitLanes traverse_generic(const FrameScene *scene, const Accel *accel, Rays rays,
                                          RayQuery query, HitLanes hits) {
    SlabRay slab_ray = slab_ray_from(&rays);
    traverse_bvh(scene, accel, SHAPE_GENERIC, &rays, &slab_ray, query, false, &hits);
    return hits;
}

// A ray would otherwise test every sphere on its way through the removed part of a crowd.
KERNEL_FUNCTION HitLanes traverse_cut_spheres(const FrameScene *scene, const Accel *accel,
                                              Rays rays, RayQuery query, HitLanes hits) {
    SlabRay slab_ray = slab_ray_from(&rays);
    traverse_bvh(scene, accel, SHAPE_SPHERE, &rays, &slab_ray, query, true, &hits);
    return hits;
}

KERNEL_INLINE void traverse_bvhs(const FrameScene *scene, const Accel *accel, const Rays *rays,
                                 RayQuery query, HitLanes *hits) {
    SlabRay slab_ray = slab_ray_from(rays);
    traverse_bvh(scene, accel, SHAPE_BOX, rays, &slab_ray, query, false, hits);
    if (__builtin_expect(scene->cut.is_enabled, 0))
        *hits = traverse_cut_spheres(scene, accel, *rays, query, *hits);
    else
        traverse_bvh(scene, accel, SHAPE_SPHERE, rays, &slab_ray, query, false, hits);
    if (accel->bvhs[ACCEL_GENERIC].binary.items.count)
        *hits = traverse_generic(scene, accel, *rays, query, *hits);
}

KERNEL_FUNCTION void trace_accel(const FrameScene *scene, const Accel *accel, const Rays *rays,
                                 HitLanes *result) {
    HitLanes hits = *result;
    test_planes(scene, accel, rays, CLOSEST_HIT, &hits);
    traverse_bvhs(scene, accel, rays, CLOSEST_HIT, &hits);
    *result = hits;
}

KERNEL_INLINE HitLanes trace_closest(const FrameScene *scene, const Rays *rays, Mask active) {
    HitLanes hits = hits_begin(real_splat(REAL_FAR), active);
    if (!scene->glass.is_empty) // first, since that shortens t_max for a ray inside glass
        trace_accel(scene, &scene->glass, rays, &hits);
    trace_accel(scene, &scene->opaque, rays, &hits);
    return hits;
}

// The active rays that hit nothing but glass before `t_max`.
KERNEL_FUNCTION Mask trace_unoccluded(const FrameScene *scene, const Rays *rays, Mask active,
                                      Real t_max, bool ignores_planes) {
    HitLanes hits = hits_begin(t_max, active);
    if (!ignores_planes)
        test_planes(scene, &scene->opaque, rays, ANY_HIT, &hits);
    traverse_bvhs(scene, &scene->opaque, rays, ANY_HIT, &hits);
    return hits.active;
}
