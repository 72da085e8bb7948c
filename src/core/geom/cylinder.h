// Cylinder primitive, round the y axis between -half and half. For the simulator and the ray tracer
// alike.
#pragma once

#include "core/geom/box.h"

// Its section through a point is a box, whose formulas then serve. The depth never counts.
static inline Real3 cylinder_section(Real3 point) {
    return (Real3){real_sqrt(point.x * point.x + point.z * point.z), point.y, real_splat(0)};
}

static inline Real cylinder_distance(Real3 point, Real radius, Real half) {
    return box_distance(cylinder_section(point), (Real3){radius, half, real_splat(REAL_FAR)});
}

static inline Real3 cylinder_normal(Real3 point, Real radius, Real half) {
    Real3 section = cylinder_section(point);
    Real3 normal = box_normal(section, (Real3){radius, half, real_splat(REAL_FAR)});
    Mask off_axis = real_less(real_splat(REAL_TINY), section.x);
    Real outward = normal.x / real_max(section.x, real_splat(REAL_TINY));
    return (Real3){real_select(off_axis, point.x * outward, normal.x), normal.y,
                   real_select(off_axis, point.z * outward, real_splat(0))};
}

// Works from the line's closest point to the axis, as sphere_span does.
static inline Span cylinder_span(Real3 origin, Real3 direction, Real radius, Real half) {
    Real radial_squared = direction.x * direction.x + direction.z * direction.z;
    Real inverse_squared = 1 / real_max(radial_squared, real_splat(REAL_TINY));
    Real middle = -(origin.x * direction.x + origin.z * direction.z) * inverse_squared;
    Real x = origin.x + direction.x * middle, z = origin.z + direction.z * middle;
    Real discriminant = radius * radius - x * x - z * z;
    Real half_chord = real_sqrt(real_max(discriminant, real_splat(0))) * real_sqrt(inverse_squared);
    Real inverse = real_safe_inverse(direction.y);
    Real low = (-half - origin.y) * inverse, high = (half - origin.y) * inverse;
    Real enter = real_max(middle - half_chord, real_min(low, high));
    Real leave = real_min(middle + half_chord, real_max(low, high));
    return (Span){real_less_equal(real_splat(0), discriminant) & real_less_equal(enter, leave),
                  enter, leave};
}

static inline Real cylinder_volume(Real radius, Real half) {
    return (Scalar)(2 * PI) * radius * radius * half;
}

// Principal moments of inertia per unit mass, m^2.
static inline Real3 cylinder_inertia(Real radius, Real half) {
    Real across = radius * radius / 4 + half * half / 3;
    return (Real3){across, radius * radius / 2, across};
}
