// The medium at a point, for nested dielectrics and Beer-Lambert absorption. Rays carry no stack of
// media: the glass BVHs are searched for the bodies that contain the point, and the smallest wins.
#pragma once

#include "render/trace/kernels/bvh_walk.h"
#include "render/trace/kernels/trace_bvh.h"

// A Medium in lanes.
typedef struct {
    Real3 attenuation;
    Real ior, size, margin;
    Mask has_neighbours;
} MediumLanes;

// Air, where `body` is NO_BODY or the lane is not active.
KERNEL_INLINE MediumLanes medium_load(const FrameScene *scene, Ints body, Mask active) {
    active &= ints_less(ints_splat(NO_BODY), body);
    if (!mask_any(active))
        return (MediumLanes){.ior = real_splat(1), .size = real_splat(REAL_FAR)};
    RecordLanes record = record_load(scene->media.items, body, active);
    return (MediumLanes){real3_where(active, record_vector(&record, 0)),
                         real_select(active, record.field[3], real_splat(1)),
                         real_select(active, record.field[4], real_splat(REAL_FAR)),
                         real_where(active, record.field[5]),
                         active & ints_have_bit((Ints)record.field[6], 1)};
}

// Exactly 1 in clear glass.
KERNEL_INLINE Real3 beer_lambert(Real3 attenuation, Real distance) {
    if (!mask_any(real_less(real3_sum(attenuation), real_splat(0))))
        return real3_splat(1);
    return (Real3){real_exp2(attenuation.x * distance), real_exp2(attenuation.y * distance),
                   real_exp2(attenuation.z * distance)};
}

// A search for the smallest glass body at each ray's origin.
typedef struct {
    Rays rays;
    Ints ignored; // a body that is not tested
    // Where this is positive, a body also counts if the ray enters it within this distance plus its
    // own margin, m.
    Real margin;
    Mask active;
    // The best so far.
    Ints body;
    Real size, gap; // `gap` is the distance to it; 0 from inside
} MediumQuery;

// How far each ray goes before it is in a closed mesh: 0 if it starts there, or REAL_FAR.
KERNEL_FUNCTION Real distance_into_mesh(const RenderMesh *mesh, const InstanceLanes *instance,
                                        const Rays *local_rays, Mask active) {
    MeshRayQuery mesh_query =
        mesh_query_begin(mesh, instance, local_rays, real_splat(0), real_splat(REAL_FAR), active);
    trace_mesh(mesh, CLOSEST_HIT, &mesh_query);
    Mask found = mesh_query_hit(&mesh_query);
    if (!mask_any(found))
        return real_splat(REAL_FAR);
    RecordLanes record = record_gather(mesh->triangles.items,
                                       ints_select(found, mesh_query.triangle, ints_splat(0)));
    TriangleLanes triangles = triangles_gather(mesh, &record, local_rays->time);
    Mask inside = found & real_positive(real3_dot(triangles.normal, local_rays->direction));
    return real_select(inside, real_splat(0), mesh_query.distance);
}

// Likewise for any shape.
KERNEL_INLINE Real distance_into(const FrameScene *scene, int32_t kind,
                                 const InstanceLanes *instance, const Rays *rays, Mask active) {
    Span span;
    if (kind == SHAPE_SPHERE) {
        span = sphere_span(real3_sub(rays->origin, instance->centre), rays->direction,
                           instance->half.x);
    } else {
        Rays local_rays = rays_to_object(instance, rays);
        if (kind >= KIND_FIRST_MESH)
            return distance_into_mesh(frame_scene_mesh(scene, kind), instance, &local_rays, active);
        span = kind == SHAPE_BOX ? box_span(local_rays.origin, local_rays.direction, instance->half)
               : kind < 0        ? hull_span(scene, ints_splat(kind), instance->half, &local_rays,
                                             real_splat(REAL_FAR), active)
                                 : analytic_span(kind, instance->half, &local_rays);
    }
    return real_select(span.intersects & real_positive(span.leave), real_maxf(span.enter, 0),
                       real_splat(REAL_FAR));
}

// `near` has the lanes whose points are in the instance's AABB.
KERNEL_INLINE void test_medium(const FrameScene *scene, uint32_t handle, Mask near,
                               MediumQuery *query) {
    int32_t body = scene->transforms.items[handle / 2].body;
    const Medium *medium = &scene->media.items[body];
    Real size = real_splat(medium->size);
    near = mask_and_not(near, ints_equal(query->ignored, ints_splat(body))) &
           (real_less(size, query->size) |
            (real_less_equal(size, query->size) & ints_less(ints_splat(body), query->body)));
    if (!mask_any(near) || medium->size == 0)
        return;
    InstanceLanes instance = instance_broadcast(scene, SHAPE_BOX, handle, query->rays.time);
    near &= real_positive(instance.half.x); // else it is absent from this time slice
    if (!mask_any(near))
        return;
    Real gap =
        distance_into(scene, scene->shadings.items[body].kind, &instance, &query->rays, near);
    Real max_gap = real_where(real_positive(query->margin) & mask_if(medium->margin > 0),
                              query->margin + medium->margin);
    near &= real_less_equal(gap, max_gap);
    query->body = ints_select(near, ints_splat(body), query->body);
    query->size = real_select(near, size, query->size);
    query->gap = real_select(near, gap, query->gap);
}

KERNEL_INLINE Mask overlaps_aabb(Real3 low, Real3 high, const Aabb *box) {
    Real3 excess = real3_max(real3_sub(low, broadcast_vector(box->max)),
                             real3_sub(broadcast_vector(box->min), high));
    return real_less_equal(real3_max_component(excess), real_splat(0));
}

KERNEL_FUNCTION void find_medium(const FrameScene *scene, MediumQuery *query) {
    Mask active = query->active;
    if (scene->cut.is_enabled)
        active = mask_and_not(active, real_positive(clip_distance(scene, query->rays.origin)));
    Real3 low = real3_sub(query->rays.origin, real3_from_real(query->margin)),
          high = real3_add(query->rays.origin, real3_from_real(query->margin));
    for (size_t k = 0; k < ACCEL_BVHS; k++) {
        const Bvh *bvh = &scene->glass.bvhs[k].binary;
        BvhWalk walk;
        bvh_walk_begin(&walk, bvh);
        for (const BvhNode *node; (node = bvh_walk_next(&walk));) {
            if (!mask_any(active & overlaps_aabb(low, high, &node->box)))
                continue;
            bvh_walk_descend(&walk, node);
            for (uint32_t i = node->first; i < node->first + node->count; i++) {
                const BvhItem *item = &bvh->items.items[i];
                Mask near = active & overlaps_aabb(low, high, &item->box);
                if (mask_any(near))
                    test_medium(scene, item->id, near, query);
            }
        }
    }
}

// A query for the medium of the rays' first `distance`, in which they must cross no glass surface.
// The midpoint is the furthest from the surfaces at both ends.
KERNEL_INLINE MediumQuery segment_query(const Rays *rays, Real distance, Mask active) {
    return (MediumQuery){{real3_add_scaled(rays->origin, rays->direction, 0.5f * distance),
                          rays->direction, rays->time},
                         .ignored = ints_splat(NO_BODY),
                         .active = active,
                         .body = ints_splat(NO_BODY),
                         .size = real_splat(REAL_FAR)};
}

// Absorption along a segment that crosses no glass surface and ends at no hit, such as at a light.
KERNEL_FUNCTION Real3 medium_transmittance(const FrameScene *scene, const Rays *rays, Real distance,
                                           Mask active) {
    active &= real_less(distance, real_splat(0.5f * REAL_FAR));
    if (!scene->any_absorption || !mask_any(active))
        return real3_splat(1);
    MediumQuery query = segment_query(rays, distance, active);
    find_medium(scene, &query);
    return beer_lambert(medium_load(scene, query.body, active).attenuation,
                        real_where(active, distance));
}
