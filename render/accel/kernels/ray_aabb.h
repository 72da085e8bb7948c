// Rays against the boxes of a tree.
#pragma once

#include "render/accel/kernels/ray.h"

typedef enum {
    FIND_NEAREST,
    FIND_ANY, // a ray stops searching at its first hit, and `body` is not set
} Query;

// The rays, as the test against a node's box wants them.
typedef struct {
    Real3 above, below; // the origin, moved each way by its own rounding
    Real3 inverse_direction;
} Probe;

KERNEL_INLINE Real origin_rounding(const Rays *rays) {
    return 4 * STAGE_ROUNDING * real3_greatest(real3_abs(rays->origin));
}

KERNEL_INLINE Probe probe_for(const Rays *rays) {
    Real3 rounding = real3_repeat(origin_rounding(rays));
    return (Probe){real3_add(rays->origin, rounding), real3_sub(rays->origin, rounding),
                   real3_safe_inverse(rays->direction)};
}

// Only what lies between the origin and `reach` counts.
KERNEL_INLINE Span probe_span(const Probe *probe, Real3 low, Real3 high, Real reach) {
    Span span = span_between(real3_sub(low, probe->above), real3_sub(high, probe->below),
                             probe->inverse_direction);
    Real enter = real_above(span.enter, 0), leave = real_min(span.leave, reach);
    return (Span){real_at_most(enter, leave), enter, leave};
}

KERNEL_INLINE Real3 lone_vector(const float values[3]) {
    return (Real3){real_all(values[0]), real_all(values[1]), real_all(values[2])};
}

KERNEL_INLINE Span probe_box(const Probe *probe, const Aabb *box, Real reach) {
    return probe_span(probe, lone_vector(box->min), lone_vector(box->max), reach);
}

KERNEL_INLINE Real3 children_corner(const float corner[3][WIDE_CHILDREN], int first) {
    return (Real3){real_load(corner[0] + first), real_load(corner[1] + first),
                   real_load(corner[2] + first)};
}

// Bit k: the rays go down axis k, so a branch's upper child is the nearer.
KERNEL_INLINE unsigned backward_axes(Real3 direction, Mask active) {
    return (unsigned)mask_any(active & real_less(direction.x, real_all(0))) |
           (unsigned)mask_any(active & real_less(direction.y, real_all(0))) << 1 |
           (unsigned)mask_any(active & real_less(direction.z, real_all(0))) << 2;
}
