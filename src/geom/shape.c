#include "geom/shape.h"

#include "geom/box.h"
#include "geom/plane.h"
#include "geom/sphere.h"

#include <stddef.h>

const char *const SHAPE_NAMES[] = {"sphere", "box", "plane", NULL};

double shape_distance(Shape shape, Vec3 point) {
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return sphere_distance(point, shape_radius(shape));
    case SHAPE_BOX:
        return box_distance(point, shape.half);
    default:
        return plane_distance(point, PLANE_NORMAL);
    }
}

Vec3 shape_normal(Shape shape, Vec3 point) {
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return sphere_normal(point);
    case SHAPE_BOX:
        return box_normal(point, shape.half);
    default:
        return PLANE_NORMAL;
    }
}

// A plane has no extent, so the box's formulas give it no volume or inertia.
double shape_volume(Shape shape) {
    return shape.kind == SHAPE_SPHERE ? sphere_volume(shape_radius(shape)) : box_volume(shape.half);
}

Vec3 shape_inertia(Shape shape) {
    return shape.kind == SHAPE_SPHERE ? sphere_inertia(shape_radius(shape))
                                      : box_inertia(shape.half);
}

double shape_outer_radius(Shape shape) {
    return shape.kind == SHAPE_SPHERE ? shape_radius(shape) : vec3_length(shape.half);
}

double shape_reach(Shape shape, Quat orientation, Vec3 direction) {
    if (shape.kind == SHAPE_SPHERE)
        return shape_radius(shape);
    return vec3_dot(vec3_abs(quat_unrotate(orientation, direction)), shape.half);
}

Region shape_bounds(Shape shape, Pose pose) {
    if (shape.kind == SHAPE_SPHERE)
        return region_around(pose.position, shape.half);
    Mat3 axes = quat_to_mat3(pose.orientation);
    for (int axis = 0; axis < 3; axis++)
        axes.column[axis] = vec3_abs(axes.column[axis]);
    return region_around(pose.position, mat3_apply(&axes, shape.half));
}
