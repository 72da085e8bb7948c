// Box primitive, -half <= point <= half: signed distance, normal, slab test and mass properties.
// For the simulator and the ray tracer alike.
#pragma once

#include "core/geom/span.h"

// How far the point lies beyond each pair of faces; negative between them.
static inline Real3 box_excess(Real3 point, Real3 half) {
    return real3_sub(real3_abs(point), half);
}

static inline Real box_distance(Real3 point, Real3 half) {
    Real3 excess = box_excess(point, half);
    Real outside = real3_length(real3_max(excess, real3_from_real(real_splat(0))));
    return outside + real_min(real3_max_component(excess), real_splat(0));
}

// The outward normal of the face with the greatest excess.
static inline Real3 box_face_normal(Real3 point, Real3 half) {
    Real3 excess = box_excess(point, half);
    Real max_excess = real3_max_component(excess), one = real_splat(1), zero = real_splat(0);
    Mask x = real_less_equal(max_excess, excess.x),
         y = mask_and_not(real_less_equal(max_excess, excess.y), x);
    return (Real3){real_select(x, real_with_sign_of(one, point.x), zero),
                   real_select(y, real_with_sign_of(one, point.y), zero),
                   real_select(x | y, zero, real_with_sign_of(one, point.z))};
}

// The gradient of the distance. Outside, it turns smoothly round edges and corners.
static inline Real3 box_normal(Real3 point, Real3 half) {
    Real3 outside_by = real3_max(box_excess(point, half), real3_from_real(real_splat(0)));
    Real3 away = {real_with_sign_of(outside_by.x, point.x),
                  real_with_sign_of(outside_by.y, point.y),
                  real_with_sign_of(outside_by.z, point.z)};
    Mask outside = real_less(real_splat(REAL_TINY), real3_max_component(outside_by));
    return real3_select(outside, real3_normalize(away), box_face_normal(point, half));
}

static inline Span box_span(Real3 origin, Real3 direction, Real3 half) {
    Real3 to_low = real3_scale(real3_add(half, origin), real_splat(-1));
    return span_between(to_low, real3_sub(half, origin), real3_safe_inverse(direction));
}

static inline Real box_volume(Real3 half) { return 8 * half.x * half.y * half.z; }

// Principal moments of inertia per unit mass, m^2.
static inline Real3 box_inertia(Real3 half) {
    Real3 square = real3_mul(half, half);
    return (Real3){(square.y + square.z) / 3, (square.x + square.z) / 3, (square.x + square.y) / 3};
}
