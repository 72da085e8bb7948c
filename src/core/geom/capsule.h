// Capsule primitive: all within `radius` of the y axis between -half_length and half_length. For
// the simulator and the ray tracer alike.
#pragma once

#include "core/geom/cylinder.h"
#include "core/geom/sphere.h"

static inline Real3 capsule_offset(Real3 point, Real half_length) {
    return (Real3){point.x, point.y - real_min(real_max(point.y, -half_length), half_length),
                   point.z};
}

static inline Real capsule_distance(Real3 point, Real radius, Real half_length) {
    return sphere_distance(capsule_offset(point, half_length), radius);
}

// On the axis, where there is no gradient, it is +x.
static inline Real3 capsule_normal(Real3 point, Real half_length) {
    Real3 offset = capsule_offset(point, half_length),
          x_axis = {real_splat(1), real_splat(0), real_splat(0)};
    return real3_normalize(real3_select(real_positive(real3_dot(offset, offset)), offset, x_axis));
}

// It is convex, so its span runs from its parts' first entry to their last exit.
static inline Span capsule_span(Real3 origin, Real3 unit_direction, Real radius, Real half_length) {
    Span span = cylinder_span(origin, unit_direction, radius, half_length);
    for (int end = 0; end < 2; end++) {
        Real3 from = {origin.x, end ? origin.y - half_length : origin.y + half_length, origin.z};
        span = span_hull(span, sphere_span(from, unit_direction, radius));
    }
    return span;
}

static inline Real capsule_volume(Real radius, Real half_length) {
    return cylinder_volume(radius, half_length) + sphere_volume(radius);
}

// Principal moments of inertia per unit mass, m^2.
static inline Real3 capsule_inertia(Real radius, Real half_length) {
    Real caps = sphere_volume(radius) / capsule_volume(radius, half_length);
    Real shifted = half_length * (half_length + 3 * radius / 4);
    Real3 of_caps = real3_add(sphere_inertia(radius), (Real3){shifted, real_splat(0), shifted});
    return real3_lerp(cylinder_inertia(radius, half_length), of_caps, caps);
}
