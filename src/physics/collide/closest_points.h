// Closed forms for the signed distance from a box, a cylinder, a cone, an ellipsoid or a segment to
// a point or a segment, and the closest points of two rims or two ellipsoids.
#pragma once

#include "physics/collide/convex.h"

typedef struct {
    Vec3 centre, axis; // the axis is a unit vector
    double half;
} Segment;

// Of a capsule or a cylinder.
static inline Segment convex_axis(const Convex *convex) {
    return (Segment){convex->centre, convex->axes.column[1], convex->half.y};
}

Separation box_to_point(const Convex *box, Vec3 point);
Separation cylinder_to_point(const Convex *cylinder, Vec3 point);
Separation cone_to_point(const Convex *cone, Vec3 point);
Separation ellipsoid_to_point(const Convex *ellipsoid, Vec3 point);
Separation segment_to_segment(const Segment *a, const Segment *b);

// Where the segment enters the box, this gives only that of some point of it.
Separation box_to_segment(const Convex *box, const Segment *segment);

// To the segment's whole line. `along` is where on it the witness lies, from its centre.
Separation cylinder_to_line(const Convex *cylinder, const Segment *segment, double *along);

Separation cylinder_to_segment(const Convex *cylinder, const Segment *segment);

Separation ellipsoid_to_segment(const Convex *ellipsoid, const Segment *segment);

// It starts from a guess at the normal, which may be zero.
Separation ellipsoid_to_ellipsoid(const Convex *a, const Convex *b, Vec3 guess);

// The stationary pair of points that is nearest to `near`, on a rim of each cylinder.
Separation rim_to_rim(const Convex *a, const Convex *b, Vec3 near);
