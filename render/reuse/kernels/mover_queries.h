// Cone and point queries against the movers' BVHs. Each lane keeps its own path down the tree,
// since an inner node's test does not bound its leaves' exactly.
#pragma once

#include "core/geom/sphere.h"
#include "render/reuse/movers.h"
#include "render/trace/kernels/ray_aabb.h"

typedef struct {
    Real3 origin, direction;
    Real length;        // m
    Real radius, slope; // at its origin, m; and how fast that grows
    Real min_size;      // a mover counts if it is this share of the cone's radius there
    Mask moves;         // it starts on a moving surface, and so ignores slow movers
} Cone;

// A bound on the cone's radius at a box of that centre and bounding radius.
KERNEL_INLINE Real cone_radius_at(const Cone *cone, Real3 centre, float bounding_radius) {
    Real distance = real3_dot(real3_sub(centre, cone->origin), cone->direction) + bounding_radius;
    return cone->radius + cone->slope * real_maxf(real_min(distance, cone->length), 0);
}

KERNEL_INLINE Mask span_is_on_cone(const Cone *cone, Span span) {
    return real_less_equal(real_maxf(span.enter, 0), real_min(span.leave, cone->length));
}

KERNEL_INLINE Onb mover_axes(const Mover *mover) {
    return (Onb){real3_from_float3(mover->axes[0]), real3_from_float3(mover->axes[1]),
                 real3_from_float3(mover->axes[2])};
}

KERNEL_INLINE Mask cone_meets_mover(const Cone *cone, const Mover *mover) {
    Real3 centre = real3_from_float3(mover->centre);
    float extent = mover->half.x + mover->half.y + mover->half.z;
    Real radius = cone_radius_at(cone, centre, extent + mover->radius);
    Real3 origin = real3_sub(cone->origin, centre);
    Onb axes = mover_axes(mover);
    Span span = extent == 0
                    ? sphere_span(origin, cone->direction, radius + mover->radius)
                    : box_span(onb_to_local(&axes, origin), onb_to_local(&axes, cone->direction),
                               real3_add(real3_from_float3(mover->half),
                                         real3_from_real(radius + mover->radius)));
    return span.intersects & span_is_on_cone(cone, span) &
           real_less_equal(cone->min_size * radius, real_splat(mover->size));
}

typedef struct {
    const Movers *movers;
    const Bvh *bvh;
    const Cone *cone;
    Real3 inverse_direction;
} ConeQuery;

KERNEL_INLINE Mask cone_meets_item(const ConeQuery *query, uint32_t index) {
    const Mover *mover = &query->movers->items.items[query->bvh->items.items[index].id];
    bool is_minor =
        query->bvh == &query->movers->halos ? mover->halos[RECEIVER_MOVING] == 0 : mover->is_slow;
    return mask_and_not(cone_meets_mover(query->cone, mover),
                        query->cone->moves & mask_if(is_minor));
}

static Mask cone_meets_subtree(const ConeQuery *query, const BvhNode *node, Mask active) {
    const Cone *cone = query->cone;
    const float *low = node->box.min, *high = node->box.max;
    Real3 centre =
        real3_scale(real3_add(broadcast_vector(low), broadcast_vector(high)), real_splat(0.5f));
    Real3 margin = real3_from_real(cone_radius_at(
        cone, centre, 0.5f * (high[0] - low[0] + high[1] - low[1] + high[2] - low[2])));
    active &= span_is_on_cone(
        cone, span_between(real3_sub(real3_sub(broadcast_vector(low), margin), cone->origin),
                           real3_sub(real3_add(broadcast_vector(high), margin), cone->origin),
                           query->inverse_direction));
    Mask met = mask_none();
    for (int i = 0; i < (node->count ? node->count : 2) && mask_any(active); i++) {
        uint32_t index = node->first + (uint32_t)i;
        met |= node->count ? active & cone_meets_item(query, index)
                           : cone_meets_subtree(query, &query->bvh->nodes.items[index], active);
        active = mask_and_not(active, met);
    }
    return met;
}

// The active lanes whose cones meet one of the BVH's movers.
KERNEL_INLINE Mask cone_meets_movers(const Movers *movers, const Bvh *bvh, const Cone *cone,
                                     Mask active) {
    if (!bvh->items.count || !mask_any(active))
        return mask_none();
    ConeQuery query = {movers, bvh, cone, real3_safe_inverse(cone->direction)};
    return cone_meets_subtree(&query, bvh->nodes.items, active);
}

// Points of surfaces, which are receivers of one kind or the other.
typedef struct {
    Real3 point;
    const Movers *movers;
    Mask moves;
} HaloQuery;

KERNEL_INLINE Mask in_halo_of(const HaloQuery *query, const Mover *mover) {
    Onb axes = mover_axes(mover);
    Real3 local = onb_to_local(&axes, real3_sub(query->point, real3_from_float3(mover->centre)));
    Real halo = real_select(query->moves, real_splat(mover->halos[RECEIVER_MOVING]),
                            real_splat(mover->halos[RECEIVER_STILL]));
    return real_positive(halo) &
           real_less(box_distance(local, real3_from_float3(mover->half)), mover->radius + halo);
}

static Mask in_halo_subtree(const HaloQuery *query, const BvhNode *node, Mask active) {
    const Bvh *bvh = &query->movers->halos;
    active &= real_positive(
        real3_min_component(real3_min(real3_sub(query->point, broadcast_vector(node->box.min)),
                                      real3_sub(broadcast_vector(node->box.max), query->point))));
    Mask inside = mask_none();
    for (int i = 0; i < (node->count ? node->count : 2) && mask_any(active); i++) {
        uint32_t index = node->first + (uint32_t)i;
        inside |= node->count
                      ? active & in_halo_of(query,
                                            &query->movers->items.items[bvh->items.items[index].id])
                      : in_halo_subtree(query, &bvh->nodes.items[index], active);
        active = mask_and_not(active, inside);
    }
    return inside;
}

KERNEL_INLINE Mask is_in_halo(const Movers *movers, Real3 point, Mask moves, Mask active) {
    return movers->halos.items.count ? in_halo_subtree(&(HaloQuery){point, movers, moves},
                                                       movers->halos.nodes.items, active)
                                     : mask_none();
}
