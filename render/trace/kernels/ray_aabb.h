// Conservative ray-AABB slab test, for BVH traversal.
#pragma once

#include "core/geom/box.h"
#include "render/accel/wide_bvh.h"
#include "render/base/kernels/ray.h"

typedef enum {
    CLOSEST_HIT,
    ANY_HIT, // a ray becomes inactive at its first hit, and `body` is not set
} RayQuery;

// Rays prepared for the slab test.
typedef struct {
    Real3 origin_high, origin_low; // the origin, plus and minus its rounding error
    Real3 inverse_direction;
} SlabRay;

KERNEL_INLINE Real origin_error(const Rays *rays) {
    return 4 * RAY_EPSILON * real3_max_component(real3_abs(rays->origin));
}

KERNEL_INLINE SlabRay slab_ray_from(const Rays *rays) {
    Real3 error = real3_from_real(origin_error(rays));
    return (SlabRay){real3_add(rays->origin, error), real3_sub(rays->origin, error),
                     real3_safe_inverse(rays->direction)};
}

// Clipped to [0, t_max].
KERNEL_INLINE Span slab_test(const SlabRay *slab_ray, Real3 low, Real3 high, Real t_max) {
    Span span = span_between(real3_sub(low, slab_ray->origin_high),
                             real3_sub(high, slab_ray->origin_low), slab_ray->inverse_direction);
    Real enter = real_maxf(span.enter, 0), leave = real_min(span.leave, t_max);
    return (Span){real_less_equal(enter, leave), enter, leave};
}

KERNEL_INLINE Real3 broadcast_vector(const float values[3]) {
    return (Real3){real_splat(values[0]), real_splat(values[1]), real_splat(values[2])};
}

KERNEL_INLINE Span intersect_aabb(const SlabRay *slab_ray, const Aabb *box, Real t_max) {
    return slab_test(slab_ray, broadcast_vector(box->min), broadcast_vector(box->max), t_max);
}

KERNEL_INLINE Real3 children_corner(const float corner[3][WIDE_CHILDREN], int first) {
    return (Real3){real_load(corner[0] + first), real_load(corner[1] + first),
                   real_load(corner[2] + first)};
}

// Bit k is set if the rays go down axis k, so that a node's upper child is the nearer.
KERNEL_INLINE unsigned direction_signs(Real3 direction, Mask active) {
    return (unsigned)mask_any(active & real_less(direction.x, real_splat(0))) |
           (unsigned)mask_any(active & real_less(direction.y, real_splat(0))) << 1 |
           (unsigned)mask_any(active & real_less(direction.z, real_splat(0))) << 2;
}
