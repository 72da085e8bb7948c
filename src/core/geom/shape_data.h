// Shared geometry of the shapes that half extents cannot describe: a triangle mesh, a convex hull,
// or a compound's parts. It is relative to the centre of mass, in the axes that it was defined in.
#pragma once

#include "core/geom/hull.h"
#include "core/geom/shape.h"
#include "core/geom/trimesh.h"

typedef struct {
    Shape shape; // not a plane or a compound
    Pose pose;
    double mass; // kg
} Part;

typedef struct ShapeData {
    Vec3 centre; // of mass, relative to the origin that it was defined about
    Vec3 half;
    double bounding_radius;
    double volume; // an open mesh's is its area times its thickness
    Vec3 inertia;  // principal moments per unit mass, m^2
    Quat principal_axes;
    TriMesh surface;   // empty for a compound
    ARRAY(Part) parts; // empty otherwise
    Hull *hull;        // of a hull, a cone, or a closed mesh that is convex; otherwise NULL
} ShapeData;

// It takes ownership of the mesh. `thickness`, in metres, counts if it is open. Returns NULL if
// every triangle is degenerate. The pool may be NULL.
ShapeData *shape_data_from_mesh(Mesh *mesh, double thickness, Pool *pool);

// The same for a mesh that follows logged poses. Its own origin stands for its centre of mass.
ShapeData *shape_data_about_origin(Mesh *mesh, Pool *pool);

// Of the convex hull of finite points. Returns NULL if they span no volume.
ShapeData *shape_data_from_points(const Vec3 *points, size_t count);
ShapeData *shape_data_hull_about_origin(const Vec3 *points, size_t count);

// Where parts overlap, their masses add.
ShapeData *shape_data_from_parts(const Part *parts, size_t count);

void shape_data_destroy(ShapeData *shape_data);

static inline Shape shape_with_data(ShapeKind kind, const ShapeData *shape_data) {
    return (Shape){kind, shape_data->half, shape_data};
}

// How many times larger the shape is than its data.
static inline double shape_data_scale(Shape shape) {
    return vec3_max_component(shape.half) / vec3_max_component(shape.shape_data->half);
}

// A compound's part, at the shape's scale.
static inline Part shape_part(Shape compound, size_t index) {
    Part part = compound.shape_data->parts.items[index];
    part.shape.half = vec3_scale(part.shape.half, shape_data_scale(compound));
    part.pose.position = vec3_scale(part.pose.position, shape_data_scale(compound));
    return part;
}

// The same, for a compound that has this pose.
static inline Part shape_part_in_world(Shape compound, Pose pose, size_t index) {
    Part part = shape_part(compound, index);
    part.pose = pose_compose(pose, part.pose);
    return part;
}

// For shape.c, in the local frame.
double shape_data_distance(Shape shape, Vec3 point, Vec3 *normal);
double shape_data_ray_cast(Shape shape, Vec3 origin, Vec3 unit_direction);
double shape_data_support(Shape shape, Vec3 direction);
