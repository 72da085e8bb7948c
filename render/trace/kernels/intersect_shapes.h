// Ray intersection with the generic shapes: capsules, cylinders, ellipsoids, hulls and meshes. They
// share one BVH, in which each is bounded as a box.
#pragma once

#include "core/geom/capsule.h"
#include "core/geom/ellipsoid.h"
#include "render/trace/kernels/clip_plane.h"
#include "render/trace/kernels/intersect_hulls.h"
#include "render/trace/kernels/trace_mesh_bvh.h"

KERNEL_INLINE Rays rays_to_object(const InstanceLanes *instance, const Rays *rays) {
    return (Rays){onb_to_local(&instance->axes, real3_sub(rays->origin, instance->centre)),
                  onb_to_local(&instance->axes, rays->direction), rays->time};
}

// `rays` are in object space.
KERNEL_INLINE MeshRayQuery mesh_query_begin(const RenderMesh *mesh, const InstanceLanes *instance,
                                            const Rays *rays, Real t_min, Real t_max, Mask active) {
    Real scale =
        real_select(active, real3_max_component(instance->half) / mesh->size, real_splat(1));
    return (MeshRayQuery){{real3_scale(rays->origin, 1 / scale), rays->direction, rays->time},
                          scale,
                          t_min,
                          t_max,
                          ints_splat(NO_TRIANGLE),
                          active};
}

KERNEL_INLINE Mask mesh_query_hit(const MeshRayQuery *mesh_query) {
    return ints_less(mesh_query->triangle, ints_splat(NO_TRIANGLE));
}

// A ray is inside a closed mesh if the next triangle that it hits is back-facing.
KERNEL_FUNCTION Real intersect_clipped_mesh(const RenderMesh *mesh, MeshRayQuery *mesh_query,
                                            Span kept) {
    mesh_query->t_min = kept.enter;
    mesh_query->distance = real_splat(REAL_FAR);
    mesh_query->active &= kept.intersects;
    trace_mesh(mesh, CLOSEST_HIT, mesh_query);
    Mask found = mesh_query_hit(mesh_query);
    RecordLanes record = record_gather(mesh->triangles.items,
                                       ints_select(found, mesh_query->triangle, ints_splat(0)));
    TriangleLanes triangles = triangles_gather(mesh, &record, mesh_query->rays.time);
    Mask inside = real_positive(real3_dot(triangles.normal, mesh_query->rays.direction)) &
                  mask_if(mesh->closed);
    Real distance =
        real_select(inside & real_positive(kept.enter), kept.enter, mesh_query->distance);
    return real_select(found & (inside | real_less_equal(distance, kept.leave)),
                       real_min(distance, kept.leave), real_splat(REAL_FAR));
}

KERNEL_INLINE Span analytic_span(int32_t kind, Real3 half, const Rays *local_rays) {
    if (kind == SHAPE_ELLIPSOID)
        return ellipsoid_span(local_rays->origin, local_rays->direction, half);
    // A thin rope is seen from many thousand radii away, so most rays can skip the end caps.
    Span span = cylinder_span(local_rays->origin, local_rays->direction, half.x, half.y);
    if (kind == SHAPE_CAPSULE && mask_any(span.intersects)) {
        Mask in_bounds = span.intersects;
        span = capsule_span(local_rays->origin, local_rays->direction, half.x, half.y - half.x);
        span.intersects &= in_bounds;
    }
    return span;
}

KERNEL_INLINE Real intersect_convex(const FrameScene *scene, Span span, const Rays *rays) {
    if (scene->cut.is_enabled)
        span = span_clipped(span, clip_span(scene, rays));
    return span_first_hit(span);
}

// Like intersect_primitive, with clipping, though a hit beyond `t_max` may be missed, and with
// ANY_HIT it may not be the closest. One pass for each distinct kind among the lanes.
KERNEL_FUNCTION Real intersect_generic(const FrameScene *scene, Ints handle, const Rays *rays,
                                       Real t_max, Mask active, RayQuery query) {
    InstanceLanes instance = instance_load(scene, handle, rays->time, active, active);
    Ints kinds = (Ints)record_load(scene->shadings.items, instance.body, active).field[6];
    Rays local_rays = rays_to_object(&instance, rays);
    Real distance = real_splat(REAL_FAR);
    // In a time slice for which it is absent, an instance has zero size.
    active &= real_positive(real3_max_component(instance.half));
    Mask hulls = active & are_hull_kinds(kinds);
    if (mask_any(hulls))
        distance = intersect_convex(
            scene, hull_span(scene, kinds, instance.half, &local_rays, t_max, hulls), rays);
    for (Mask remaining = mask_and_not(active, hulls); mask_any(remaining);) {
        int32_t kind = kinds[mask_first(remaining)];
        Mask same = remaining & ints_equal(kinds, ints_splat(kind));
        remaining = mask_and_not(remaining, same);
        if (kind < KIND_FIRST_MESH) {
            Span span = analytic_span(kind, instance.half, &local_rays);
            if (mask_any(span.intersects))
                distance = real_select(same, intersect_convex(scene, span, rays), distance);
            continue;
        }
        const RenderMesh *mesh = frame_scene_mesh(scene, kind);
        MeshRayQuery mesh_query =
            mesh_query_begin(mesh, &instance, &local_rays, real_splat(0), t_max, same);
        if (scene->cut.is_enabled) {
            distance = real_select(
                same, intersect_clipped_mesh(mesh, &mesh_query, clip_span(scene, rays)), distance);
            continue;
        }
        trace_mesh(mesh, query, &mesh_query);
        distance = real_select(mesh_query_hit(&mesh_query), mesh_query.distance, distance);
    }
    return distance;
}

// Ellipsoids come by the hundred thousand, so a packet that tests one skips intersect_generic.
KERNEL_INLINE bool is_whole_ellipsoid(const FrameScene *scene, uint32_t handle) {
    return !scene->cut.is_enabled &&
           scene->shadings.items[scene->transforms.items[handle / 2].body].kind == SHAPE_ELLIPSOID;
}

KERNEL_INLINE Real intersect_ellipsoid(const InstanceLanes *instance, const Rays *rays) {
    Rays local_rays = rays_to_object(instance, rays);
    Span span = ellipsoid_span(local_rays.origin, local_rays.direction, instance->half);
    span.intersects &= real_positive(instance->half.x);
    return mask_any(span.intersects) ? span_first_hit(span) : real_splat(REAL_FAR);
}

// For any shape, with clipping. Only the active lanes are valid.
KERNEL_INLINE Real intersect_instance(const FrameScene *scene, const InstanceLanes *instance,
                                      ShapeKind kind, Ints handle, const Rays *rays, Real t_max,
                                      Mask active, RayQuery query) {
    if (kind == SHAPE_PLANE ||
        (kind != SHAPE_GENERIC && __builtin_expect(!scene->cut.is_enabled, 1)))
        return intersect_primitive(instance, kind, rays);
    if (!mask_any(active))
        return real_splat(REAL_FAR);
    Rays copy = *rays; // so that the caller's can stay in registers
    if (kind != SHAPE_GENERIC)
        return intersect_clipped(scene, handle, kind, &copy, active);
    return intersect_generic(scene, handle, &copy, t_max, active, query);
}
