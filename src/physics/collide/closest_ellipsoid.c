// Closest points of an ellipsoid and a segment or another ellipsoid, by Newton's method on the
// direction of the widest gap. The Hessian of a support function holds the radii of curvature.
#include "physics/collide/closest_points.h"

#include "core/geom/ellipsoid.h"

enum { MAX_NEWTON_STEPS = 12 };

#define MAX_TURN 0.4 // rad

// The support point, from the centre, and its rates of change as the normal turns toward two
// tangents, m/rad.
typedef struct {
    Vec3 arm;
    double uu, uv, vv;
} CurvedSupport;

static inline CurvedSupport curved_support(const Convex *ellipsoid, Vec3 normal, Vec3 u, Vec3 v) {
    Vec3 half = ellipsoid->half;
    normal = vec3_mul(mat3_apply_transposed(&ellipsoid->axes, normal), half);
    u = vec3_mul(mat3_apply_transposed(&ellipsoid->axes, u), half);
    v = vec3_mul(mat3_apply_transposed(&ellipsoid->axes, v), half);
    double inverse = 1 / vec3_length(normal), on_u = vec3_dot(normal, u) * inverse,
           on_v = vec3_dot(normal, v) * inverse;
    return (CurvedSupport){
        vec3_scale(mat3_apply(&ellipsoid->axes, vec3_mul(normal, half)), inverse),
        (vec3_dot(u, u) - on_u * on_u) * inverse, (vec3_dot(u, v) - on_u * on_v) * inverse,
        (vec3_dot(v, v) - on_v * on_v) * inverse};
}

static Vec3 turned(Vec3 normal, Vec3 turn) {
    normal = vec3_add(normal, vec3_clamp_length(turn, MAX_TURN));
    return vec3_scale(normal, 1 / vec3_length(normal));
}

// Its normal is zero, so it is never accepted.
#define NOT_CONVERGED ((Separation){-INFINITY})

Separation ellipsoid_to_ellipsoid(const Convex *a, const Convex *b, Vec3 guess) {
    Vec3 offset = vec3_sub(b->centre, a->centre),
         normal = sphere_normal(vec3_is_zero(guess) ? offset : guess);
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        Vec3 u = vec3_perpendicular(normal), v = vec3_cross(normal, u);
        CurvedSupport first = curved_support(a, normal, u, v),
                      second = curved_support(b, normal, u, v);
        Vec3 between = vec3_sub(offset, vec3_add(first.arm, second.arm));
        double gap = vec3_dot(between, normal), on_u = vec3_dot(between, u),
               on_v = vec3_dot(between, v);
        if (fabs(on_u) + fabs(on_v) < 100 * separation_tolerance(a, b))
            return (Separation){gap, normal, vec3_add(a->centre, first.arm)};
        double uu = first.uu + second.uu + scalar_max(gap, 0), uv = first.uv + second.uv,
               vv = first.vv + second.vv + scalar_max(gap, 0), inverse = 1 / (uu * vv - uv * uv);
        normal = turned(normal, vec3_add_scaled(vec3_scale(u, (vv * on_u - uv * on_v) * inverse), v,
                                                (uu * on_v - uv * on_u) * inverse));
    }
    return NOT_CONVERGED;
}

Separation ellipsoid_to_point(const Convex *ellipsoid, Vec3 point) {
    Vec3 normal,
        local = mat3_apply_transposed(&ellipsoid->axes, vec3_sub(point, ellipsoid->centre));
    double distance = ellipsoid_distance(local, ellipsoid->half, &normal);
    normal = mat3_apply(&ellipsoid->axes, normal);
    return (Separation){distance, normal, vec3_add_scaled(point, normal, -distance)};
}

// To its whole line first, for which the normal can only turn about the axis.
Separation ellipsoid_to_segment(const Convex *ellipsoid, const Segment *segment) {
    Vec3 offset = vec3_sub(segment->centre, ellipsoid->centre), axis = segment->axis,
         normal = vec3_normalize(vec3_reject(offset, axis));
    if (fabs(vec3_dot(normal, axis)) > 1e-9 || vec3_is_zero(normal))
        normal = vec3_perpendicular(axis);
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        Vec3 u = vec3_cross(axis, normal);
        CurvedSupport support = curved_support(ellipsoid, normal, u, axis);
        Vec3 between = vec3_sub(offset, support.arm);
        double gap = vec3_dot(between, normal), on_u = vec3_dot(between, u),
               along = -vec3_dot(between, axis);
        if (fabs(on_u) < 1e-6 * ellipsoid->size)
            return fabs(along) <= segment->half
                       ? (Separation){gap, normal, vec3_add(ellipsoid->centre, support.arm)}
                       : ellipsoid_to_point(ellipsoid,
                                            vec3_add_scaled(segment->centre, axis,
                                                            copysign(segment->half, along)));
        normal =
            turned(normal, vec3_scale(u, on_u / (support.uu + scalar_max(gap, -support.uu / 2))));
    }
    return NOT_CONVERGED;
}
