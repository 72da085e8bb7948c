// What a shape needs when three numbers cannot describe it: triangles, or other shapes as parts.
// It is measured from its centre of mass, along the axes that it was described in.
#pragma once

#include "core/geom/trimesh.h"

typedef struct {
    Shape shape; // not a plane or a compound
    Pose pose;
    double mass; // kg
} Part;

typedef struct Form {
    Vec3 centre; // of mass, from the origin that it was described about
    Vec3 half;
    double outer_radius;
    double volume; // an open mesh's is its area times its thickness
    Vec3 inertia;  // principal moments for each kilogram, m^2
    Quat principal_axes;
    TriMesh surface;   // empty for a compound
    ARRAY(Part) parts; // empty otherwise
} Form;

// It takes the mesh over. `thickness`, in metres, counts if it is open. Returns NULL if no triangle
// has any area. The pool may be NULL.
Form *form_from_mesh(Mesh *mesh, double thickness, Pool *pool);

// Where parts overlap, their masses add.
Form *form_from_parts(const Part *parts, size_t count);

void form_destroy(Form *form);

static inline Shape form_shape(ShapeKind kind, const Form *form) {
    return (Shape){kind, form->half, form};
}

// How many times larger the shape is than its form.
static inline double form_scale(Shape shape) {
    return vec3_greatest(shape.half) / vec3_greatest(shape.form->half);
}

// A compound's part, at the shape's scale.
static inline Part shape_part(Shape compound, size_t index) {
    Part part = compound.form->parts.items[index];
    part.shape.half = vec3_scale(part.shape.half, form_scale(compound));
    part.pose.position = vec3_scale(part.pose.position, form_scale(compound));
    return part;
}

// The same, for a compound that has this pose.
static inline Part part_in_world(Shape compound, Pose pose, size_t index) {
    Part part = shape_part(compound, index);
    part.pose = pose_compose(pose, part.pose);
    return part;
}

// For geom/shape.c, in the shape's own axes.
double form_distance(Shape shape, Vec3 point, Vec3 *normal);
double form_first_hit(Shape shape, Vec3 origin, Vec3 unit_direction);
double form_reach(Shape shape, Vec3 direction);
