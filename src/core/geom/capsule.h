// The capsule: all within `radius` of the y axis between -stem and stem. For the simulator and the
// ray tracer alike.
#pragma once

#include "core/geom/cylinder.h"
#include "core/geom/sphere.h"

static inline Real3 capsule_offset(Real3 point, Real stem) {
    return (Real3){point.x, point.y - real_min(real_max(point.y, -stem), stem), point.z};
}

static inline Real capsule_distance(Real3 point, Real radius, Real stem) {
    return sphere_distance(capsule_offset(point, stem), radius);
}

// On the axis, where there is no gradient, it is +x.
static inline Real3 capsule_normal(Real3 point, Real stem) {
    Real3 offset = capsule_offset(point, stem), aside = {real_all(1), real_all(0), real_all(0)};
    return real3_unit(real3_select(real_positive(real3_dot(offset, offset)), offset, aside));
}

// It is convex, so its span runs from its parts' first entry to their last exit.
static inline Span capsule_span(Real3 origin, Real3 unit_direction, Real radius, Real stem) {
    Span span = cylinder_span(origin, unit_direction, radius, stem);
    for (int end = 0; end < 2; end++) {
        Real3 from = {origin.x, end ? origin.y - stem : origin.y + stem, origin.z};
        span = span_hull(span, sphere_span(from, unit_direction, radius));
    }
    return span;
}

static inline Real capsule_volume(Real radius, Real stem) {
    return cylinder_volume(radius, stem) + sphere_volume(radius);
}

// Principal moments of inertia for each kilogram, m^2.
static inline Real3 capsule_inertia(Real radius, Real stem) {
    Real caps = sphere_volume(radius) / capsule_volume(radius, stem);
    Real shifted = stem * (stem + 3 * radius / 4);
    Real3 of_caps = real3_add(sphere_inertia(radius), (Real3){shifted, real_all(0), shifted});
    return real3_lerp(cylinder_inertia(radius, stem), of_caps, caps);
}
