// Support functions and features of rounded convex shapes.
#include "physics/collide/convex.h"

#include "core/geom/capsule.h"

// A box's or a cylinder's convex radius, as a fraction of its smallest half extent.
#define CONVEX_RADIUS_FRACTION 0.004

enum { RIM_VERTICES = 8 };

Convex convex_from_collider(const Collider *collider) {
    Shape shape = collider->shape;
    Vec3 centre = collider->pose.position;
    if (shape.kind == SHAPE_SPHERE)
        return (Convex){CONVEX_POINT, shape_radius(shape), {{centre}}, centre};
    Mat3 axes = quat_to_mat3(collider->pose.orientation);
    if (shape.kind == SHAPE_CAPSULE) {
        Vec3 half_segment = vec3_scale(axes.column[1], shape_half_length(shape));
        return (Convex){CONVEX_SEGMENT,
                        shape_radius(shape),
                        {{vec3_sub(centre, half_segment), vec3_add(centre, half_segment)}},
                        centre};
    }
    double radius = CONVEX_RADIUS_FRACTION * vec3_min_component(shape.half);
    return (Convex){shape.kind == SHAPE_BOX ? CONVEX_BOX : CONVEX_CYLINDER, radius,
                    .centre = centre, .half = vec3_sub(shape.half, vec3_splat(radius)),
                    .axes = axes};
}

static Vec3 to_world(const Convex *convex, Vec3 coordinates) {
    return vec3_add(convex->centre, mat3_apply(&convex->axes, vec3_mul(coordinates, convex->half)));
}

static Vec3 rim_toward(Vec3 local, double end) {
    Vec3 outward = vec3_normalize((Vec3){local.x, 0, local.z});
    return (Vec3){outward.x, end, outward.z};
}

Vec3 convex_support(const Convex *convex, Vec3 direction) {
    if (convex->kind <= CONVEX_TRIANGLE) {
        const Vec3 *best = convex->vertices.at;
        for (const Vec3 *vertex = best + 1; vertex < convex->vertices.at + convex->kind; vertex++)
            best = vec3_dot(vec3_sub(*vertex, *best), direction) > 0 ? vertex : best;
        return *best;
    }
    Vec3 local = mat3_apply_transposed(&convex->axes, direction);
    Vec3 signs = {copysign(1, local.x), copysign(1, local.y), copysign(1, local.z)};
    return to_world(convex, convex->kind == CONVEX_BOX ? signs : rim_toward(local, signs.y));
}

static void box_face(const Convex *box, Vec3 local, ConvexFeature *feature) {
    static const double signs[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    Vec3 size = vec3_abs(local);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    double sign = copysign(1, vec3_at(local, axis));
    feature->count = 4;
    feature->normal = vec3_scale(box->axes.column[axis], sign);
    for (int k = 0; k < 4; k++) {
        Vec3 coordinates = vec3_scale(
            vec3_add_scaled(vec3_axis(axis), vec3_axis((axis + 1) % 3), signs[k][0]), sign);
        feature->vertices[k] =
            to_world(box, vec3_add_scaled(coordinates, vec3_axis((axis + 2) % 3), signs[k][1]));
    }
}

// A cap is a polygon with a vertex at the rim's support point. While it lies flat that point
// jitters with rounding, so the vertices then keep to the local axes.
static void cylinder_feature(const Convex *cylinder, Vec3 local, ConvexFeature *feature) {
    double sign = copysign(1, local.y), tilt = cylinder_section(local).x;
    if (fabs(local.y) < tilt) {
        feature->count = 2;
        for (int k = 0; k < 2; k++)
            feature->vertices[k] = to_world(cylinder, rim_toward(local, 2 * k - 1));
        return;
    }
    feature->count = RIM_VERTICES;
    feature->normal = vec3_scale(cylinder->axes.column[1], sign);
    Vec3 rim = tilt > 1e-4 ? rim_toward(local, sign) : (Vec3){1, sign, 0};
    for (int k = 0; k < RIM_VERTICES; k++) {
        feature->vertices[k] = to_world(cylinder, rim);
        rim = (Vec3){(rim.x + sign * rim.z) * M_SQRT1_2, sign, (rim.z - sign * rim.x) * M_SQRT1_2};
    }
}

void convex_feature(const Convex *convex, Vec3 direction, ConvexFeature *feature) {
    if (convex->kind > CONVEX_TRIANGLE) {
        Vec3 local = mat3_apply_transposed(&convex->axes, direction);
        (convex->kind == CONVEX_BOX ? box_face : cylinder_feature)(convex, local, feature);
        return;
    }
    feature->count = (int)convex->kind;
    for (int k = 0; k < 3; k++)
        feature->vertices[k] = convex->vertices.at[k];
    if (convex->kind != CONVEX_TRIANGLE)
        return;
    feature->normal = vec3_normalize(facet_normal(&convex->vertices));
    if (vec3_dot(feature->normal, direction) < 0) {
        feature->normal = vec3_negate(feature->normal);
        feature->vertices[1] = convex->vertices.at[2];
        feature->vertices[2] = convex->vertices.at[1];
    }
}
