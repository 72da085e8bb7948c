// Collision shapes in doubles: kinds and traits, bounds, signed distance, ray casts, mass
// properties and support functions. Each primitive's formulas are in its own header.
//
// Points and normals are in the body's local frame, unless a pose or an orientation is given.
#pragma once

#include "core/geom/aabb3d.h"
#include "core/math/quat.h"

// These values are stored in keyframe files. Their order means nothing: test SHAPE_TRAITS, or
// switch with no default, so that the compiler finds every place that a new kind must be added to.
typedef enum {
    SHAPE_SPHERE = 0,
    SHAPE_BOX = 1,
    SHAPE_PLANE = 2,
    SHAPE_CAPSULE = 3,
    SHAPE_CYLINDER = 4,
    SHAPE_CONE = 5,
    SHAPE_MESH = 6,
    SHAPE_COMPOUND = 7,
    SHAPE_ELLIPSOID = 8,
    SHAPE_HULL = 9,
    SHAPE_TUBE = 10,
    SHAPE_FUNNEL = 11,
} ShapeKind;

#define SHAPE_KINDS (SHAPE_FUNNEL + 1)

typedef struct {
    bool is_basic; // a sphere, a box or a plane: every solver takes it, and it has its own kernels
    bool is_round; // it has a radius about its y axis, and rolls straight
    bool has_data; // its geometry is in a ShapeData; otherwise the half extents describe it fully
    bool is_mesh;  // those are triangles that may be concave, and stand for a smooth surface
} ShapeTraits;

// In the header, so that a test on a constant kind folds away.
static const ShapeTraits SHAPE_TRAITS[SHAPE_KINDS] = {
    [SHAPE_SPHERE] = {.is_basic = true, .is_round = true},
    [SHAPE_BOX] = {.is_basic = true},
    [SHAPE_PLANE] = {.is_basic = true},
    [SHAPE_CAPSULE] = {.is_round = true},
    [SHAPE_CYLINDER] = {.is_round = true},
    [SHAPE_CONE] = {.has_data = true},
    [SHAPE_MESH] = {.has_data = true, .is_mesh = true},
    [SHAPE_COMPOUND] = {.has_data = true},
    [SHAPE_ELLIPSOID] = {0},
    [SHAPE_HULL] = {.has_data = true},
    [SHAPE_TUBE] = {.has_data = true, .is_mesh = true},
    [SHAPE_FUNNEL] = {.has_data = true, .is_mesh = true},
};

// Indexed by ShapeKind, and ended by NULL.
extern const char *const SHAPE_NAMES[];

// For messages: the indefinite article of its name.
static inline const char *shape_article(ShapeKind kind) {
    return kind == SHAPE_ELLIPSOID ? "an" : "a";
}

// The centre of mass is at the origin.
typedef struct {
    ShapeKind kind;
    Vec3 half; // half extents: a sphere's radius three times; 0 for a plane
    const struct ShapeData *shape_data; // if the kind has data; scaled to fit `half`
} Shape;

#define PLANE_NORMAL ((Vec3){0, 1, 0})

static inline Shape shape_sphere(double radius) {
    return (Shape){SHAPE_SPHERE, vec3_splat(radius)};
}
static inline double shape_radius(Shape sphere) { return sphere.half.x; }

// Half the length of a capsule's segment.
static inline double shape_half_length(Shape capsule) { return capsule.half.y - capsule.half.x; }

// Signed distance, negative inside. An open mesh has no inside.
double shape_distance(Shape shape, Vec3 point);
Vec3 shape_normal(Shape shape, Vec3 point);

// Ray cast: the first t > 0 at which the ray is on the surface; 1e18 or more if there is none.
double shape_ray_cast(Shape shape, Vec3 origin, Vec3 unit_direction);

double shape_volume(Shape shape);

// Principal moments of inertia per unit mass, m^2.
Vec3 shape_inertia(Shape shape);

// Rotates the principal axes into the local frame.
Quat shape_principal_axes(Shape shape);

// The centre of mass, relative to the origin that the shape was defined about.
Vec3 shape_centre(Shape shape);

// The rest have no meaning for a plane.

// The radius of the bounding sphere about the centre of mass.
double shape_bounding_radius(Shape shape);

// Support function: the shape's extent from its centre along a unit direction in world space.
double shape_support(Shape shape, Quat orientation, Vec3 direction);

Aabb3d shape_bounds(Shape shape, Pose pose);
