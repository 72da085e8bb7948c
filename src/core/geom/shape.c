// Dispatch on the kind of shape.
#include "core/geom/shape.h"

#include "core/geom/capsule.h"
#include "core/geom/ellipsoid.h"
#include "core/geom/plane.h"
#include "core/geom/shape_data.h"
#include "core/math/mat3.h"

#include <stddef.h>

const char *const SHAPE_NAMES[] = {"sphere", "box",    "plane",    "capsule",   "cylinder",
                                   "cone",   "mesh",   "compound", "ellipsoid", "hull",
                                   "tube",   "funnel", NULL};

double shape_distance(Shape shape, Vec3 point) {
    Vec3 unused;
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return sphere_distance(point, shape_radius(shape));
    case SHAPE_BOX:
        return box_distance(point, shape.half);
    case SHAPE_PLANE:
        return plane_distance(point, PLANE_NORMAL);
    case SHAPE_CAPSULE:
        return capsule_distance(point, shape_radius(shape), shape_half_length(shape));
    case SHAPE_CYLINDER:
        return cylinder_distance(point, shape_radius(shape), shape.half.y);
    case SHAPE_ELLIPSOID:
        return ellipsoid_distance(point, shape.half, &unused);
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        break;
    }
    return shape_data_distance(shape, point, &unused);
}

Vec3 shape_normal(Shape shape, Vec3 point) {
    Vec3 normal;
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return sphere_normal(point);
    case SHAPE_BOX:
        return box_normal(point, shape.half);
    case SHAPE_PLANE:
        return PLANE_NORMAL;
    case SHAPE_CAPSULE:
        return capsule_normal(point, shape_half_length(shape));
    case SHAPE_CYLINDER:
        return cylinder_normal(point, shape_radius(shape), shape.half.y);
    case SHAPE_ELLIPSOID:
        ellipsoid_distance(point, shape.half, &normal);
        return normal;
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        break;
    }
    shape_data_distance(shape, point, &normal);
    return normal;
}

double shape_ray_cast(Shape shape, Vec3 origin, Vec3 unit_direction) {
    double radius = shape_radius(shape);
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return span_first_hit(sphere_span(origin, unit_direction, radius));
    case SHAPE_BOX:
        return span_first_hit(box_span(origin, unit_direction, shape.half));
    case SHAPE_PLANE:
        return plane_first_hit(origin, unit_direction, PLANE_NORMAL);
    case SHAPE_CAPSULE:
        return span_first_hit(
            capsule_span(origin, unit_direction, radius, shape_half_length(shape)));
    case SHAPE_CYLINDER:
        return span_first_hit(cylinder_span(origin, unit_direction, radius, shape.half.y));
    case SHAPE_ELLIPSOID:
        return span_first_hit(ellipsoid_span(origin, unit_direction, shape.half));
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        break;
    }
    return scalar_min(shape_data_ray_cast(shape, origin, unit_direction), REAL_FAR);
}

double shape_volume(Shape shape) {
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return sphere_volume(shape_radius(shape));
    case SHAPE_BOX:
        return box_volume(shape.half);
    case SHAPE_PLANE:
        return 0;
    case SHAPE_CAPSULE:
        return capsule_volume(shape_radius(shape), shape_half_length(shape));
    case SHAPE_CYLINDER:
        return cylinder_volume(shape_radius(shape), shape.half.y);
    case SHAPE_ELLIPSOID:
        return ellipsoid_volume(shape.half);
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        break;
    }
    double scale = shape_data_scale(shape);
    return shape.shape_data->volume * scale * scale * scale;
}

Vec3 shape_inertia(Shape shape) {
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return sphere_inertia(shape_radius(shape));
    case SHAPE_BOX:
        return box_inertia(shape.half);
    case SHAPE_PLANE:
        return vec3_splat(0);
    case SHAPE_CAPSULE:
        return capsule_inertia(shape_radius(shape), shape_half_length(shape));
    case SHAPE_CYLINDER:
        return cylinder_inertia(shape_radius(shape), shape.half.y);
    case SHAPE_ELLIPSOID:
        return ellipsoid_inertia(shape.half);
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        break;
    }
    double scale = shape_data_scale(shape);
    return vec3_scale(shape.shape_data->inertia, scale * scale);
}

Quat shape_principal_axes(Shape shape) {
    return shape.shape_data ? shape.shape_data->principal_axes : QUAT_IDENTITY;
}

Vec3 shape_centre(Shape shape) {
    return shape.shape_data ? vec3_scale(shape.shape_data->centre, shape_data_scale(shape))
                            : vec3_splat(0);
}

double shape_bounding_radius(Shape shape) {
    switch (shape.kind) {
    case SHAPE_SPHERE:
    case SHAPE_CAPSULE:
        return shape.half.y;
    case SHAPE_BOX:
        return vec3_length(shape.half);
    case SHAPE_PLANE:
        return 0;
    case SHAPE_CYLINDER:
        return vec3_length((Vec3){shape.half.x, shape.half.y, 0});
    case SHAPE_ELLIPSOID:
        return vec3_max_component(shape.half);
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        break;
    }
    return shape.shape_data->bounding_radius * shape_data_scale(shape);
}

double shape_support(Shape shape, Quat orientation, Vec3 direction) {
    switch (shape.kind) {
    case SHAPE_SPHERE:
        return shape_radius(shape);
    case SHAPE_BOX:
        return vec3_dot(vec3_abs(quat_unrotate(orientation, direction)), shape.half);
    case SHAPE_PLANE:
        return 0;
    case SHAPE_CAPSULE:
        return shape_radius(shape) +
               fabs(quat_unrotate(orientation, direction).y) * shape_half_length(shape);
    case SHAPE_CYLINDER:
        return vec3_dot(vec3_abs(cylinder_section(quat_unrotate(orientation, direction))),
                        shape.half);
    case SHAPE_ELLIPSOID:
        return ellipsoid_support(quat_unrotate(orientation, direction), shape.half);
    case SHAPE_CONE:
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_COMPOUND:
        break;
    }
    return shape_data_support(shape, quat_unrotate(orientation, direction));
}

static Aabb3d bounds_from_support(Shape shape, Pose pose) {
    double low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = shape_support(shape, pose.orientation, vec3_negate(vec3_axis(axis)));
        high[axis] = shape_support(shape, pose.orientation, vec3_axis(axis));
    }
    return (Aabb3d){vec3_sub(pose.position, (Vec3){low[0], low[1], low[2]}),
                    vec3_add(pose.position, (Vec3){high[0], high[1], high[2]})};
}

static Aabb3d ellipsoid_bounds(Vec3 half, Pose pose) {
    Mat3 rows = mat3_transpose(quat_to_mat3(pose.orientation));
    return aabb3d_around(pose.position, (Vec3){ellipsoid_support(rows.column[0], half),
                                               ellipsoid_support(rows.column[1], half),
                                               ellipsoid_support(rows.column[2], half)});
}

Aabb3d shape_bounds(Shape shape, Pose pose) {
    if (shape.kind == SHAPE_SPHERE)
        return aabb3d_around(pose.position, shape.half);
    if (shape.kind == SHAPE_ELLIPSOID)
        return ellipsoid_bounds(shape.half, pose);
    if (!SHAPE_TRAITS[shape.kind].is_basic)
        return bounds_from_support(shape, pose);
    Mat3 axes = quat_to_mat3(pose.orientation);
    for (int axis = 0; axis < 3; axis++)
        axes.column[axis] = vec3_abs(axes.column[axis]);
    return aabb3d_around(pose.position, mat3_apply(&axes, shape.half));
}
