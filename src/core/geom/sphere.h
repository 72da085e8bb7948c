// Sphere primitive, centred on the origin. For the simulator and the ray tracer alike.
#pragma once

#include "core/geom/span.h"

static inline Real sphere_distance(Real3 point, Real radius) {
    return real3_length(point) - radius;
}

// The gradient of the distance. At the centre, where there is none, it is +y.
static inline Real3 sphere_normal(Real3 point) {
    Real3 up = {real_splat(0), real_splat(1), real_splat(0)};
    return real3_normalize(real3_select(real_positive(real3_dot(point, point)), point, up));
}

// Works from the line's closest point to the centre. The textbook discriminant subtracts two large
// squares, which in floats loses a small, far sphere altogether.
static inline Span sphere_span(Real3 origin, Real3 unit_direction, Real radius) {
    Real middle = -real3_dot(origin, unit_direction);
    Real3 nearest = real3_add_scaled(origin, unit_direction, middle);
    Real square = radius * radius - real3_dot(nearest, nearest);
    Real half = real_sqrt(real_max(square, real_splat(0)));
    return (Span){real_less_equal(real_splat(0), square), middle - half, middle + half};
}

static inline Real sphere_volume(Real radius) {
    return (Scalar)(4 * PI / 3) * radius * radius * radius;
}

// Principal moments of inertia per unit mass, m^2.
static inline Real3 sphere_inertia(Real radius) { return real3_from_real(2 * radius * radius / 5); }
