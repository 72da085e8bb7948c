// Plane primitive: the half-space behind a plane through the origin. For the simulator and the ray
// tracer alike.
#pragma once

#include "core/geom/span.h"

static inline Real plane_distance(Real3 point, Real3 normal) { return real3_dot(point, normal); }

// The first t > 0 on the plane, from either side, or REAL_FAR.
static inline Real plane_first_hit(Real3 origin, Real3 direction, Real3 normal) {
    Real t = -plane_distance(origin, normal) / real3_dot(direction, normal);
    // A parallel ray gives infinity or NaN, and both fail these comparisons.
    return real_select(real_positive(t) & real_less(t, real_splat(REAL_FAR)), t,
                       real_splat(REAL_FAR));
}
