// Convex cores from colliders, and their support functions.
#include "physics/collide/convex.h"

#include "core/geom/ellipsoid.h"

enum { LARGE_HULL = 33 }; // vertices; smaller ones are scanned

void convex_from_collider(const Collider *collider, Convex *convex) {
    const Shape *shape = &collider->shape;
    convex->radius = 0;
    convex->size = vec3_max_component(shape->half);
    convex->centre = collider->pose.position;
    convex->half = shape->half;
    convex->axes = quat_to_mat3(collider->pose.orientation);
    switch (shape->kind) {
    case SHAPE_SPHERE:
    case SHAPE_CAPSULE:
        convex->kind = shape->kind == SHAPE_SPHERE ? CONVEX_POINT : CONVEX_SEGMENT;
        convex->radius = shape_radius(*shape);
        convex->half = (Vec3){0, shape_half_length(*shape), 0};
        return;
    case SHAPE_BOX:
        convex->kind = CONVEX_BOX;
        return;
    case SHAPE_CYLINDER:
        convex->kind = CONVEX_CYLINDER;
        return;
    case SHAPE_ELLIPSOID:
        convex->kind = CONVEX_ELLIPSOID;
        return;
    case SHAPE_CONE: // its mesh has the true cone's height and volume
        convex->kind = CONVEX_CONE;
        convex->half.x = sqrt(9 / (4 * PI) * shape_volume(*shape) / shape->half.y);
        return;
    case SHAPE_HULL:
    case SHAPE_MESH:
    case SHAPE_TUBE:
    case SHAPE_FUNNEL:
    case SHAPE_PLANE:
    case SHAPE_COMPOUND:
        break;
    }
    convex->kind = CONVEX_HULL;
    convex->hull = shape->shape_data->hull;
    convex->scale = shape_data_scale(*shape);
    convex->start = 0;
}

void convex_aim(Convex *convex, Vec3 direction, uint16_t *hint) {
    if (convex->kind != CONVEX_HULL || convex->hull->vertex_count < LARGE_HULL)
        return;
    convex->start =
        hull_support_vertex(convex->hull, mat3_apply_transposed(&convex->axes, direction),
                            *hint % convex->hull->vertex_count);
    *hint = (uint16_t)convex->start;
}

static Vec3 rim_support(Vec3 direction, double radius, double y) {
    double scale = radius / sqrt(direction.x * direction.x + direction.z * direction.z + 1e-300);
    return (Vec3){direction.x * scale, y, direction.z * scale};
}

static Vec3 facet_support(const Facet *facet, Vec3 direction) {
    const Vec3 *best = facet->at;
    for (const Vec3 *vertex = best + 1; vertex < facet->at + 3; vertex++)
        best = vec3_dot(vec3_sub(*vertex, *best), direction) > 0 ? vertex : best;
    return *best;
}

Vec3 convex_support(const Convex *convex, Vec3 direction) {
    Vec3 local = mat3_apply_transposed(&convex->axes, direction), half = convex->half, point = {0};
    switch (convex->kind) {
    case CONVEX_TRIANGLE:
        return facet_support(&convex->facet, direction);
    case CONVEX_POINT:
    case CONVEX_SEGMENT:
    case CONVEX_BOX:
        point =
            (Vec3){copysign(half.x, local.x), copysign(half.y, local.y), copysign(half.z, local.z)};
        break;
    case CONVEX_CYLINDER:
        point = rim_support(local, half.x, copysign(half.y, local.y));
        break;
    case CONVEX_CONE:
        point = rim_support(local, half.x, -half.y / 3);
        point = vec3_dot(point, local) > half.y * local.y ? point : (Vec3){0, half.y, 0};
        break;
    case CONVEX_ELLIPSOID:
        point = ellipsoid_support_point(local, half);
        break;
    case CONVEX_HULL:
        point = vec3_scale(
            convex->hull->vertices[hull_support_vertex(convex->hull, local, convex->start)],
            convex->scale);
        break;
    }
    return vec3_add(convex->centre, mat3_apply(&convex->axes, point));
}
