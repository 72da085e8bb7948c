// The closed set of shapes, in doubles. Each one's formulas are in its own header.
//
// Points and normals are in the body's own axes, unless a pose or an orientation is given.
#pragma once

#include "core/math/quat.h"

// These numbers are stored in keyframe files.
typedef enum {
    SHAPE_SPHERE = 0,
    SHAPE_BOX = 1,
    SHAPE_PLANE = 2,
    SHAPE_CAPSULE = 3,
    SHAPE_CYLINDER = 4,
    SHAPE_CONE = 5,
    SHAPE_MESH = 6,
    SHAPE_COMPOUND = 7,
    SHAPE_KINDS
} ShapeKind;

// Indexed by ShapeKind, and ended by NULL.
extern const char *const SHAPE_NAMES[];

// The centre of mass is at the origin.
typedef struct {
    ShapeKind kind;
    Vec3 half; // how far it reaches along each axis: a sphere's radius three times; 0 for a plane
    const struct ShapeData
        *shape_data; // of a cone, a mesh or a compound, which is scaled to fit `half`
} Shape;

static inline bool kind_has_shape_data(ShapeKind kind) { return kind >= SHAPE_CONE; }

#define PLANE_NORMAL ((Vec3){0, 1, 0})

// An axis-aligned part of space.
typedef struct {
    Vec3 min, max;
} Aabb3d;

#define AABB3D_EMPTY ((Aabb3d){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Aabb3d aabb3d_around(Vec3 centre, Vec3 half) {
    return (Aabb3d){vec3_sub(centre, half), vec3_add(centre, half)};
}

static inline Aabb3d aabb3d_union(Aabb3d a, Aabb3d b) {
    return (Aabb3d){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

static inline Aabb3d aabb3d_expand(Aabb3d region, double margin) {
    return (Aabb3d){vec3_sub(region.min, vec3_all(margin)), vec3_add(region.max, vec3_all(margin))};
}

static inline bool aabb3d_is_empty(Aabb3d region) { return region.min.x > region.max.x; }
static inline Vec3 aabb3d_centre(Aabb3d region) { return vec3_lerp(region.min, region.max, 0.5); }
static inline double aabb3d_diagonal(Aabb3d region) {
    return vec3_distance(region.min, region.max);
}

// How far outside it a point is; 0 inside.
static inline double aabb3d_distance(Aabb3d region, Vec3 point) {
    return vec3_distance(point, vec3_min(vec3_max(point, region.min), region.max));
}

static inline Shape shape_sphere(double radius) { return (Shape){SHAPE_SPHERE, vec3_all(radius)}; }
static inline double shape_radius(Shape sphere) { return sphere.half.x; }

// Half the length of a capsule's straight part.
static inline double shape_stem(Shape capsule) { return capsule.half.y - capsule.half.x; }

// Negative inside. An open mesh has no inside.
double shape_distance(Shape shape, Vec3 point);
Vec3 shape_normal(Shape shape, Vec3 point);

// The first t > 0 at which the ray is on the surface; 1e18 or more if there is none.
double shape_first_hit(Shape shape, Vec3 origin, Vec3 unit_direction);

double shape_volume(Shape shape);

// Principal moments of inertia for each kilogram, m^2.
Vec3 shape_inertia(Shape shape);

// Turns the axes of those moments into the body's own.
Quat shape_principal_axes(Shape shape);

// The centre of mass, from the origin that the shape was described about.
Vec3 shape_centre(Shape shape);

// The rest have no meaning for a plane.

// The radius of the smallest ball about the centre that holds the shape.
double shape_outer_radius(Shape shape);

// How far the shape reaches from its centre along a unit direction in the world.
double shape_reach(Shape shape, Quat orientation, Vec3 direction);

Aabb3d shape_bounds(Shape shape, Pose pose);
