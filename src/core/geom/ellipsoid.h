// Ellipsoid primitive, with semi-axes `half` along x, y and z. For the simulator and the ray tracer
// alike.
#pragma once

#include "core/geom/sphere.h"

enum { ELLIPSOID_MAX_ITERATIONS = 100 }; // about five are needed, except near the medial axis

static inline Real3 ellipsoid_to_unit_sphere(Real3 point, Real3 half) {
    return real3_mul(point, (Real3){1 / half.x, 1 / half.y, 1 / half.z});
}

// The normal at a point of the surface, which needs no iteration.
static inline Real3 ellipsoid_surface_normal(Real3 point, Real3 half) {
    return sphere_normal(ellipsoid_to_unit_sphere(ellipsoid_to_unit_sphere(point, half), half));
}

// Signed distance, and its gradient. The closest point is point * half^2 / (half^2 + t), where the
// Lagrange multiplier t solves a secular equation. Newton's method on its reciprocal form rises to
// the root from below. `shift` is t plus the least half^2, which stays precise near the pole.
static inline Real ellipsoid_distance(Real3 point, Real3 half, Real3 *normal) {
    Real3 squares = real3_mul(half, half);
    Real least = real3_min_component(squares);
    Real3 excess = real3_sub(squares, real3_from_real(least));
    // Just off the planes of symmetry, where the closest point may not be unique.
    Real3 at = real3_max(real3_abs(point), real3_scale(half, real_splat(REAL_TINY)));
    Real3 weights = real3_mul(at, half), inverse;
    Real shift = real3_max_component(real3_sub(weights, excess));
    for (int i = 0; i < ELLIPSOID_MAX_ITERATIONS; i++) {
        inverse = (Real3){1 / (shift + excess.x), 1 / (shift + excess.y), 1 / (shift + excess.z)};
        Real3 on_sphere = real3_mul(weights, inverse);
        Real square = real3_dot(on_sphere, on_sphere);
        Real next = shift + (real_sqrt(square) - 1) * square /
                                real3_dot(real3_mul(on_sphere, on_sphere), inverse);
        if (!mask_any(real_less(shift, next)))
            break;
        shift = real_max(shift, next);
    }
    Real3 away = real3_mul(at, inverse);
    *normal = real3_normalize((Real3){real_with_sign_of(away.x, point.x),
                                      real_with_sign_of(away.y, point.y),
                                      real_with_sign_of(away.z, point.z)});
    return (shift - least) * real3_length(away);
}

// As sphere_span, in the space where it is the unit sphere. One division gives all three inverses.
static inline Span ellipsoid_span(Real3 origin, Real3 direction, Real3 half) {
    Real3 inverse = real3_scale((Real3){half.y * half.z, half.z * half.x, half.x * half.y},
                                1 / (half.x * half.y * half.z));
    origin = real3_mul(origin, inverse);
    direction = real3_mul(direction, inverse);
    Real inverse_squared = 1 / real3_dot(direction, direction);
    Real middle = -real3_dot(origin, direction) * inverse_squared;
    Real3 nearest = real3_add_scaled(origin, direction, middle);
    Real square = 1 - real3_dot(nearest, nearest);
    Real half_chord = real_sqrt(real_max(square, real_splat(0)) * inverse_squared);
    return (Span){real_less_equal(real_splat(0), square), middle - half_chord, middle + half_chord};
}

// Support function: the greatest dot product of a point with the direction.
static inline Real ellipsoid_support(Real3 direction, Real3 half) {
    return real3_length(real3_mul(direction, half));
}

// The point that has it.
static inline Real3 ellipsoid_support_point(Real3 direction, Real3 half) {
    return real3_mul(sphere_normal(real3_mul(direction, half)), half);
}

static inline Real ellipsoid_volume(Real3 half) {
    return (Scalar)(4 * PI / 3) * half.x * half.y * half.z;
}

// Principal moments of inertia per unit mass, m^2.
static inline Real3 ellipsoid_inertia(Real3 half) {
    Real3 square = real3_mul(half, half);
    return (Real3){(square.y + square.z) / 5, (square.x + square.z) / 5, (square.x + square.y) / 5};
}
