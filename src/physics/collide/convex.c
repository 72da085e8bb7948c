#include "physics/collide/convex.h"

#include "core/geom/capsule.h"

// A box's or a cylinder's radius, as a share of its least half extent.
#define ROUNDING_SHARE 0.004

enum { RIM_CORNERS = 8 };

Convex convex_of(const Collider *collider) {
    Shape shape = collider->shape;
    Vec3 centre = collider->pose.position;
    if (shape.kind == SHAPE_SPHERE)
        return (Convex){CONVEX_POINT, shape_radius(shape), {{centre}}, centre};
    Mat3 axes = quat_to_mat3(collider->pose.orientation);
    if (shape.kind == SHAPE_CAPSULE) {
        Vec3 stem = vec3_scale(axes.column[1], shape_stem(shape));
        return (Convex){CONVEX_SEGMENT,
                        shape_radius(shape),
                        {{vec3_sub(centre, stem), vec3_add(centre, stem)}},
                        centre};
    }
    double radius = ROUNDING_SHARE * vec3_least(shape.half);
    return (Convex){shape.kind == SHAPE_BOX ? CONVEX_BOX : CONVEX_CYLINDER, radius,
                    .centre = centre, .half = vec3_sub(shape.half, vec3_all(radius)), .axes = axes};
}

static Vec3 in_world(const Convex *convex, Vec3 shares) {
    return vec3_add(convex->centre, mat3_apply(&convex->axes, vec3_mul(shares, convex->half)));
}

static Vec3 rim_toward(Vec3 own, double end) {
    Vec3 outward = vec3_unit((Vec3){own.x, 0, own.z});
    return (Vec3){outward.x, end, outward.z};
}

Vec3 convex_support(const Convex *convex, Vec3 direction) {
    if (convex->kind <= CONVEX_TRIANGLE) {
        const Vec3 *best = convex->corners.at;
        for (const Vec3 *corner = best + 1; corner < convex->corners.at + convex->kind; corner++)
            best = vec3_dot(vec3_sub(*corner, *best), direction) > 0 ? corner : best;
        return *best;
    }
    Vec3 own = mat3_apply_transposed(&convex->axes, direction);
    Vec3 signs = {copysign(1, own.x), copysign(1, own.y), copysign(1, own.z)};
    return in_world(convex, convex->kind == CONVEX_BOX ? signs : rim_toward(own, signs.y));
}

static void box_face(const Convex *box, Vec3 own, Feature *feature) {
    static const double turns[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    Vec3 size = vec3_abs(own);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    double sign = copysign(1, vec3_at(own, axis));
    feature->count = 4;
    feature->normal = vec3_scale(box->axes.column[axis], sign);
    for (int k = 0; k < 4; k++) {
        Vec3 shares = vec3_scale(
            vec3_add_scaled(vec3_axis(axis), vec3_axis((axis + 1) % 3), turns[k][0]), sign);
        feature->corners[k] =
            in_world(box, vec3_add_scaled(shares, vec3_axis((axis + 2) % 3), turns[k][1]));
    }
}

// An end is a polygon with a corner at the rim's furthest point. While it lies flat that point
// wanders with every rounding, so the corners then keep to the body's own axes.
static void cylinder_feature(const Convex *cylinder, Vec3 own, Feature *feature) {
    double sign = copysign(1, own.y), tilt = cylinder_section(own).x;
    if (fabs(own.y) < tilt) {
        feature->count = 2;
        for (int k = 0; k < 2; k++)
            feature->corners[k] = in_world(cylinder, rim_toward(own, 2 * k - 1));
        return;
    }
    feature->count = RIM_CORNERS;
    feature->normal = vec3_scale(cylinder->axes.column[1], sign);
    Vec3 rim = tilt > 1e-4 ? rim_toward(own, sign) : (Vec3){1, sign, 0};
    for (int k = 0; k < RIM_CORNERS; k++) {
        feature->corners[k] = in_world(cylinder, rim);
        rim = (Vec3){(rim.x + sign * rim.z) * M_SQRT1_2, sign, (rim.z - sign * rim.x) * M_SQRT1_2};
    }
}

void convex_feature(const Convex *convex, Vec3 direction, Feature *feature) {
    if (convex->kind > CONVEX_TRIANGLE) {
        Vec3 own = mat3_apply_transposed(&convex->axes, direction);
        (convex->kind == CONVEX_BOX ? box_face : cylinder_feature)(convex, own, feature);
        return;
    }
    feature->count = (int)convex->kind;
    for (int k = 0; k < 3; k++)
        feature->corners[k] = convex->corners.at[k];
    if (convex->kind != CONVEX_TRIANGLE)
        return;
    feature->normal = vec3_unit(facet_normal(&convex->corners));
    if (vec3_dot(feature->normal, direction) < 0) {
        feature->normal = vec3_negate(feature->normal);
        feature->corners[1] = convex->corners.at[2];
        feature->corners[2] = convex->corners.at[1];
    }
}
