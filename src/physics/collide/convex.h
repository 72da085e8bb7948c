// Convex pieces in the world, and the distance between two. Every shape but a plane is made of
// them.
//
// A piece is all that lies within `radius` of a core. Bodies touch long before their cores do, so
// there is nearly always a shortest line between the cores to give the normal.
#pragma once

#include "core/geom/triangle.h"
#include "physics/collide/manifold.h"

typedef enum {
    CONVEX_POINT = 1, // these three are numbered by their corners
    CONVEX_SEGMENT,
    CONVEX_TRIANGLE,
    CONVEX_BOX,
    CONVEX_CYLINDER,
} ConvexKind;

typedef struct {
    ConvexKind kind;
    double radius;
    Facet corners;
    Vec3 centre, half; // of a box or a cylinder
    Mat3 axes;
} Convex;

// Of a sphere, a capsule, a box or a cylinder.
Convex convex_of(const Collider *collider);

// The core's furthest point that way.
Vec3 convex_support(const Convex *convex, Vec3 direction);

enum { FEATURE_MAX_CORNERS = 20 };

// A face, an edge or a point of a core.
typedef struct {
    int count;
    Vec3 corners[FEATURE_MAX_CORNERS]; // a face's go anticlockwise round its normal
    Vec3 normal;                       // a face's
} Feature;

// The one that most nearly faces that way.
void convex_feature(const Convex *convex, Vec3 direction, Feature *feature);

// Between two cores.
typedef struct {
    double distance; // negative if they overlap
    Vec3 normal;     // from a toward b
    Vec3 on_a, on_b;
} Gap;

// Fails if the cores are further apart than `reach`. A distance of 0 says only that they overlap.
bool convex_gap(const Convex *a, const Convex *b, double reach, Gap *gap);

// How far b would have to move along the normal to clear a.
Gap convex_overlap_along(const Convex *a, const Convex *b, Vec3 normal);

// About the least such move.
Gap convex_overlap(const Convex *a, const Convex *b);
