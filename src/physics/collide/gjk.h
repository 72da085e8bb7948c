// GJK and EPA: the signed distance between any two convex cores, from their support functions.
#pragma once

#include "physics/collide/convex.h"

// A point of the Minkowski difference b - a, and the point of a that it came from.
typedef struct {
    Vec3 point, on_a;
} MinkowskiPoint;

typedef struct {
    int count;
    MinkowskiPoint at[4];
} Simplex;

// The point that is least far along the axis.
static inline MinkowskiPoint minkowski_support(const Convex *a, const Convex *b, Vec3 axis) {
    Vec3 on_a = convex_support(a, axis);
    return (MinkowskiPoint){vec3_sub(convex_support(b, vec3_negate(axis)), on_a), on_a};
}

// Takes the same arguments as convex_separation.
Separation gjk_separation(const Convex *a, const Convex *b, double max_distance, Vec3 guess);

// For cores that touch or overlap, from a simplex that holds the origin or passes very near it.
Separation epa_penetration(const Convex *a, const Convex *b, Simplex *simplex);
