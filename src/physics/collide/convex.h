// Convex shapes in world space: support functions, and the signed distance between two of them.
// Every shape but a plane decomposes into them.
//
// Each is a core plus a radius. Only spheres, capsules and a mesh's triangles have a radius: edges
// and rims are sharp, so flush faces leave no groove.
#pragma once

#include "core/geom/shape_data.h"
#include "physics/collide/manifold.h"

typedef enum {
    CONVEX_POINT,
    CONVEX_SEGMENT, // along y, as are the axes of cylinders and cones
    CONVEX_TRIANGLE,
    CONVEX_CONE, // its apex is at half.y, and its base at a third of that below the centre
    CONVEX_HULL,
    CONVEX_BOX,
    CONVEX_CYLINDER,
    CONVEX_ELLIPSOID,
} ConvexKind;

typedef struct {
    ConvexKind kind;
    double radius;
    double size; // the greatest half extent, which sets tolerances, m
    Vec3 centre, half;
    union {
        Mat3 axes;
        Facet facet; // a triangle's, in world space
    };
    const Hull *hull;
    double scale;   // of the hull
    uint32_t start; // its vertex from which hill climbing starts
} Convex;

// Whether convex_from_collider takes it.
static inline bool shape_is_convex(const Shape *shape) {
    return shape->shape_data ? shape->shape_data->hull != NULL : shape->kind != SHAPE_PLANE;
}

void convex_from_collider(const Collider *collider, Convex *convex);

// Moves a large hull's starting vertex to its support vertex, near which the rest will be. `hint`
// is where it last was.
void convex_aim(Convex *convex, Vec3 direction, uint16_t *hint);

// Support function: the core's furthest point in a direction.
Vec3 convex_support(const Convex *convex, Vec3 direction);

// How far that point is from the centre, along a unit direction.
static inline double convex_extent(const Convex *convex, Vec3 direction) {
    Vec3 local = mat3_apply_transposed(&convex->axes, direction), half = convex->half;
    if (convex->kind == CONVEX_BOX || convex->kind <= CONVEX_SEGMENT)
        return vec3_dot(vec3_abs(local), half);
    if (convex->kind == CONVEX_CYLINDER)
        return half.x * sqrt(local.x * local.x + local.z * local.z) + half.y * fabs(local.y);
    if (convex->kind == CONVEX_ELLIPSOID)
        return vec3_length(vec3_mul(local, half));
    return vec3_dot(vec3_sub(convex_support(convex, direction), convex->centre), direction);
}

// The gap between two cores along a unit axis from a toward b. It is a lower bound on their signed
// distance, which is its maximum over all axes.
static inline double separation_along(const Convex *a, const Convex *b, Vec3 axis) {
    return vec3_dot(vec3_sub(b->centre, a->centre), axis) - convex_extent(a, axis) -
           convex_extent(b, vec3_negate(axis));
}

// Between two cores.
typedef struct {
    double distance; // signed: if they overlap, the least translation that parts them, negated
    Vec3 normal;     // from a toward b
    Vec3 witness;    // on a; the one on b is `distance` along the normal
} Separation;

static inline Separation separation_flipped(Separation separation) {
    return (Separation){
        separation.distance, vec3_negate(separation.normal),
        vec3_add_scaled(separation.witness, separation.normal, separation.distance)};
}

// To which distances are found, m. On a curved surface, normals are then good to about 1e-4 rad.
static inline double separation_tolerance(const Convex *a, const Convex *b) {
    return 1e-8 * scalar_min(a->size, b->size) + 1e-12 * scalar_max(a->size, b->size);
}

// Beyond `max_distance`, it may give only a separating axis and its gap. `guess` is an axis to
// start from, or zero.
Separation convex_separation(const Convex *a, const Convex *b, double max_distance, Vec3 guess);
