// Ray intervals: the range of t for which origin + t * direction is inside a convex shape.
#pragma once

#include "core/math/real.h"

typedef struct {
    Mask intersects;
    Real enter, leave; // values of t, where it intersects
} Span;

// The first t > 0 on the surface, or REAL_FAR. From inside, that is the exit.
static inline Real span_first_hit(Span span) {
    Real t = real_select(real_positive(span.enter), span.enter, span.leave);
    return real_select(span.intersects & real_positive(t), t, real_splat(REAL_FAR));
}

// Slab test, for an AABB whose corners are given relative to the line's origin.
static inline Span span_between(Real3 to_low, Real3 to_high, Real3 inverse_direction) {
    Real3 a = real3_mul(to_low, inverse_direction), b = real3_mul(to_high, inverse_direction);
    Real enter = real3_max_component(real3_min(a, b)), leave = real3_min_component(real3_max(a, b));
    return (Span){real_less_equal(enter, leave), enter, leave};
}

// The smallest span that contains both.
static inline Span span_hull(Span a, Span b) {
    Real far = real_splat(REAL_FAR);
    return (Span){
        a.intersects | b.intersects,
        real_min(real_select(a.intersects, a.enter, far), real_select(b.intersects, b.enter, far)),
        real_max(real_select(a.intersects, a.leave, -far),
                 real_select(b.intersects, b.leave, -far))};
}
