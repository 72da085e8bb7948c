// Rounded convex shapes in world space: support functions, features, GJK distance and SAT
// penetration. Every shape but a plane decomposes into them.
//
// Each is a core shape plus a convex radius. Bodies touch long before their cores do, so the
// closest points between the cores nearly always give the normal.
#pragma once

#include "core/geom/triangle.h"
#include "physics/collide/manifold.h"

typedef enum {
    CONVEX_POINT = 1, // these three equal their vertex counts
    CONVEX_SEGMENT,
    CONVEX_TRIANGLE,
    CONVEX_BOX,
    CONVEX_CYLINDER,
} ConvexKind;

typedef struct {
    ConvexKind kind;
    double radius;
    Facet vertices;
    Vec3 centre, half; // of a box or a cylinder
    Mat3 axes;
} Convex;

// Of a sphere, a capsule, a box or a cylinder.
Convex convex_from_collider(const Collider *collider);

// Support function: the core's furthest point in a direction.
Vec3 convex_support(const Convex *convex, Vec3 direction);

enum { FEATURE_MAX_VERTICES = 20 };

// A face, an edge or a vertex of a core.
typedef struct {
    int count;
    Vec3 vertices[FEATURE_MAX_VERTICES]; // a face's wind anticlockwise
    Vec3 normal;                         // a face's
} ConvexFeature;

// The feature that is best aligned with a direction.
void convex_feature(const Convex *convex, Vec3 direction, ConvexFeature *feature);

// Between two cores, with witness points.
typedef struct {
    double distance; // negative if they overlap
    Vec3 normal;     // from a toward b
    Vec3 point_a, point_b;
} Separation;

// Fails if the cores are further apart than `max_distance`. A distance of 0 says only that they
// overlap.
bool gjk_distance(const Convex *a, const Convex *b, double max_distance, Separation *result);

// The separation along one axis: negative by as much as b must move along it to clear a.
Separation sat_separation_along(const Convex *a, const Convex *b, Vec3 normal);

// Approximately the axis of minimum penetration.
Separation sat_penetration(const Convex *a, const Convex *b);
