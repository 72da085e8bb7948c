// Accumulates a tile's TileRayBounds. Each lane keeps its own bounds until the final reduction.
#pragma once

#include "render/base/kernels/ray.h"
#include "render/scene/dirty_regions.h"

typedef struct {
    Real3 min_origin, max_origin, min_direction, max_direction;
    Real t_max;
} RayBoundsLanes;

KERNEL_INLINE void ray_bounds_begin(RayBoundsLanes ray_bounds[RAY_GROUPS]) {
    Real3 far = real3_splat(REAL_FAR), behind = real3_splat(-REAL_FAR);
    for (int k = 0; k < RAY_GROUPS; k++)
        ray_bounds[k] = (RayBoundsLanes){far, behind, far, behind, real_splat(-1)};
}

KERNEL_INLINE void extend_bounds(Real3 *low, Real3 *high, Real3 a, Mask active) {
    *low = real3_select(active, real3_min(*low, a), *low);
    *high = real3_select(active, real3_max(*high, a), *high);
}

// `ray_bounds` is NULL if no bounds are wanted.
KERNEL_INLINE void ray_bounds_add(RayBoundsLanes *ray_bounds, size_t group, const Rays *rays,
                                  Real t_max, Mask active) {
    if (!ray_bounds)
        return;
    RayBoundsLanes *bounds = &ray_bounds[group];
    extend_bounds(&bounds->min_origin, &bounds->max_origin, rays->origin, active);
    extend_bounds(&bounds->min_direction, &bounds->max_direction, rays->direction, active);
    bounds->t_max = real_select(active, real_max(bounds->t_max, t_max), bounds->t_max);
}

// Of one active lane. Any group is correct for a ray, but the right one stays tight.
KERNEL_INLINE size_t octant_of(Real3 direction, Mask active) {
    int lane = mask_first(active);
    return (direction.x[lane] < 0 ? 1U : 0) | (direction.y[lane] < 0 ? 2U : 0) |
           (direction.z[lane] < 0 ? 4U : 0);
}

KERNEL_INLINE Aabb lane_box(const Real3 *low, const Real3 *high, int lane) {
    return (Aabb){{low->x[lane], low->y[lane], low->z[lane]},
                  {high->x[lane], high->y[lane], high->z[lane]}};
}

KERNEL_INLINE RayBounds lane_bounds(const RayBoundsLanes *bounds, int lane) {
    return (RayBounds){lane_box(&bounds->min_origin, &bounds->max_origin, lane),
                       lane_box(&bounds->min_direction, &bounds->max_direction, lane),
                       bounds->t_max[lane]};
}

static void ray_bounds_end(const RayBoundsLanes ray_bounds[RAY_GROUPS],
                           TileRayBounds *tile_bounds) {
    for (int k = 0; k < RAY_GROUPS; k++) {
        bool is_used = mask_any(real_less_equal(real_splat(0), ray_bounds[k].t_max));
        RayBounds all = lane_bounds(&ray_bounds[k], 0);
        for (int lane = 1; lane < LANES && is_used; lane++) {
            RayBounds one = lane_bounds(&ray_bounds[k], lane);
            all = (RayBounds){aabb_union(all.origins, one.origins),
                              aabb_union(all.directions, one.directions),
                              one.t_max > all.t_max ? one.t_max : all.t_max};
        }
        tile_bounds->groups[k] = all;
    }
}
