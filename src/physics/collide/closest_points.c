// Closest points of boxes, cylinders and segments, in closed form or by Newton's method.
#include "physics/collide/closest_points.h"

#include "core/geom/box.h"
#include "core/geom/sphere.h"

enum { MAX_NEWTON_STEPS = 12 };

// The sine of the angle below which two lines are parallel.
#define PARALLEL 1e-7

static Separation ending_at(Vec3 point, Vec3 normal, double distance) {
    return (Separation){distance, normal, vec3_add_scaled(point, normal, -distance)};
}

static Vec3 point_on(const Segment *segment, double along) {
    return vec3_add_scaled(segment->centre, segment->axis, along);
}

static Vec3 beyond_box(Vec3 point, Vec3 half) {
    return vec3_sub(point, vec3_min(vec3_max(point, vec3_negate(half)), half));
}

Separation box_to_point(const Convex *box, Vec3 point) {
    Vec3 local = mat3_apply_transposed(&box->axes, vec3_sub(point, box->centre));
    Vec3 normal = beyond_box(local, box->half);
    double distance = vec3_length(normal);
    if (distance > 0) {
        normal = vec3_scale(normal, 1 / distance);
    } else {
        normal = box_face_normal(local, box->half);
        distance = vec3_max_component(box_excess(local, box->half));
    }
    return ending_at(point, mat3_apply(&box->axes, normal), distance);
}

// The squared distance along the segment is convex, and its slope is linear between the points at
// which the segment crosses the planes of the faces.
Separation box_to_segment(const Convex *box, const Segment *segment) {
    Vec3 centre = mat3_apply_transposed(&box->axes, vec3_sub(segment->centre, box->centre)),
         axis = mat3_apply_transposed(&box->axes, segment->axis), half = box->half;
    double low = -segment->half, high = segment->half;
    double low_slope = vec3_dot(beyond_box(vec3_add_scaled(centre, axis, low), half), axis),
           high_slope = vec3_dot(beyond_box(vec3_add_scaled(centre, axis, high), half), axis);
    if (low_slope >= 0 || high_slope <= 0)
        return box_to_point(box, point_on(segment, low_slope >= 0 ? low : high));
    Vec3 inverse = real3_safe_inverse(axis);
    UNROLLED
    for (int k = 0; k < 6; k++) {
        double plane = k % 2 ? vec3_at(half, k / 2) : -vec3_at(half, k / 2);
        double along = (plane - vec3_at(centre, k / 2)) * vec3_at(inverse, k / 2);
        if (along <= low || along >= high)
            continue;
        double slope = vec3_dot(beyond_box(vec3_add_scaled(centre, axis, along), half), axis);
        *(slope < 0 ? &low : &high) = along;
        *(slope < 0 ? &low_slope : &high_slope) = slope;
    }
    return box_to_point(
        box, point_on(segment, low + (high - low) * low_slope / (low_slope - high_slope)));
}

Separation segment_to_segment(const Segment *a, const Segment *b) {
    Vec3 offset = vec3_sub(b->centre, a->centre);
    double cosine = vec3_dot(a->axis, b->axis), on_a = vec3_dot(offset, a->axis),
           on_b = vec3_dot(offset, b->axis);
    double s = (on_a - cosine * on_b) / scalar_max(1 - cosine * cosine, PARALLEL * PARALLEL);
    double t = scalar_clamp(cosine * scalar_clamp(s, -a->half, a->half) - on_b, -b->half, b->half);
    Vec3 witness = point_on(a, scalar_clamp(cosine * t + on_a, -a->half, a->half));
    Vec3 between = vec3_sub(point_on(b, t), witness);
    double distance = vec3_length(between);
    if (distance > PARALLEL * (a->half + b->half))
        return (Separation){distance, vec3_scale(between, 1 / distance), witness};
    Vec3 across = vec3_cross(a->axis, b->axis);
    return (Separation){
        0, vec3_length(across) > PARALLEL ? vec3_normalize(across) : vec3_perpendicular(a->axis),
        witness};
}

// The unit vector from a cylinder's axis toward a point.
static Vec3 radial_direction(const Convex *cylinder, Vec3 offset) {
    Vec3 local = mat3_apply_transposed(&cylinder->axes, offset);
    double length = sqrt(local.x * local.x + local.z * local.z);
    return length > 0 ? vec3_add_scaled(vec3_scale(cylinder->axes.column[0], local.x / length),
                                        cylinder->axes.column[2], local.z / length)
                      : cylinder->axes.column[0];
}

Separation cylinder_to_point(const Convex *cylinder, Vec3 point) {
    Vec3 offset = vec3_sub(point, cylinder->centre), axis = cylinder->axes.column[1];
    Vec3 radial = radial_direction(cylinder, offset);
    double height = vec3_dot(offset, axis);
    double side = vec3_dot(offset, radial) - cylinder->half.x,
           cap = fabs(height) - cylinder->half.y;
    axis = vec3_scale(axis, copysign(1, height));
    if (side <= 0 || cap <= 0)
        return ending_at(point, side > cap ? radial : axis, scalar_max(side, cap));
    double distance = sqrt(side * side + cap * cap);
    return ending_at(point,
                     vec3_add_scaled(vec3_scale(radial, side / distance), axis, cap / distance),
                     distance);
}

// Its section through the point is a triangle.
Separation cone_to_point(const Convex *cone, Vec3 point) {
    Vec3 offset = vec3_sub(point, cone->centre), axis = cone->axes.column[1],
         radial = radial_direction(cone, offset);
    Vec3 rim = vec3_add_scaled(vec3_scale(radial, cone->half.x), axis, -cone->half.y / 3),
         slant = vec3_sub(vec3_scale(axis, cone->half.y), rim), from_rim = vec3_sub(offset, rim);
    double length = vec3_length(slant);
    Vec3 outward = vec3_add_scaled(vec3_scale(radial, 4 * cone->half.y / (3 * length)), axis,
                                   cone->half.x / length);
    double side = vec3_dot(from_rim, outward), base = -vec3_dot(from_rim, axis),
           along = vec3_dot(from_rim, slant) / (length * length);
    if (base >= scalar_min(side, 0) && vec3_dot(from_rim, radial) <= 0)
        return ending_at(point, vec3_negate(axis), base);
    if (along >= 0 && along <= 1)
        return ending_at(point, outward, side);
    Vec3 beyond = along > 1 ? vec3_sub(from_rim, slant) : from_rim;
    return ending_at(point, sphere_normal(beyond), vec3_length(beyond));
}

// The point (major cos, minor sin) of an ellipse's first quadrant that is closest to (x, y), x >=
// 0. Newton's method on the tangent of the angle falls steadily to the root. Fails if there is
// none.
static bool closest_on_ellipse(double major, double minor, double x, double y, SinCos *angle) {
    double focal = major * major - minor * minor, cosine = 0, sine = 1;
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        double across = major * x - focal * cosine * cosine * cosine,
               up = minor * y + focal * sine * sine * sine;
        if (across < 0 || up <= 0)
            return false;
        bool is_done = fabs(across * sine - up * cosine) < 3e-3 * up;
        double scale = 1 / sqrt(across * across + up * up);
        cosine = across * scale;
        sine = up * scale;
        if (is_done)
            break;
    }
    *angle = (SinCos){.sin = sine, .cos = cosine};
    return true;
}

// Seen along the line, the cylinder is a rectangle with half an ellipse at each end.
Separation cylinder_to_line(const Convex *cylinder, const Segment *segment, double *along) {
    Vec3 offset = vec3_sub(segment->centre, cylinder->centre), axis = cylinder->axes.column[1];
    Vec3 across = vec3_cross(axis, segment->axis);
    double radius = cylinder->half.x, half = cylinder->half.y, sine = vec3_length(across);
    bool is_parallel = sine < PARALLEL;
    across = is_parallel ? radial_direction(cylinder, offset) : vec3_scale(across, 1 / sine);
    Vec3 up = vec3_cross(segment->axis, across);
    double x = vec3_dot(offset, across), y = vec3_dot(offset, up);
    across = vec3_scale(across, copysign(1, x));
    double height = is_parallel ? vec3_dot(offset, axis) : y / sine;
    Vec3 normal = across,
         arm = vec3_add_scaled(vec3_scale(across, radius), axis, scalar_clamp(height, -half, half));
    double minor = radius * scalar_max(fabs(vec3_dot(axis, segment->axis)), 1e-9),
           beyond = fabs(y) - half * sine;
    SinCos angle;
    if (!is_parallel && (beyond > 0 || fabs(x) - radius < beyond - minor) &&
        closest_on_ellipse(radius, minor, fabs(x), beyond, &angle)) {
        up = vec3_scale(up, copysign(1, y));
        Vec3 forward = vec3_cross(axis, across);
        normal = vec3_add_scaled(vec3_scale(across, minor * angle.cos), up, radius * angle.sin);
        normal = vec3_scale(normal, 1 / vec3_length(normal));
        arm = vec3_add_scaled(vec3_scale(across, radius * angle.cos), forward,
                              copysign(radius * angle.sin, vec3_dot(forward, up)));
        arm = vec3_add_scaled(arm, axis, copysign(half, y));
    }
    Vec3 between = vec3_sub(offset, arm);
    *along = -vec3_dot(between, segment->axis);
    return (Separation){vec3_dot(between, normal), normal, vec3_add(cylinder->centre, arm)};
}

Separation cylinder_to_segment(const Convex *cylinder, const Segment *segment) {
    double along;
    Separation line = cylinder_to_line(cylinder, segment, &along);
    return fabs(along) <= segment->half
               ? line
               : cylinder_to_point(cylinder, point_on(segment, copysign(segment->half, along)));
}

typedef struct {
    Vec3 centre, axis, radial; // the axis points out of the cap
    double radius;
} RimPoint;

static RimPoint rim_point_near(const Convex *cylinder, Vec3 near) {
    Vec3 offset = vec3_sub(near, cylinder->centre), axis = cylinder->axes.column[1];
    axis = vec3_scale(axis, copysign(1, vec3_dot(offset, axis)));
    return (RimPoint){vec3_add_scaled(cylinder->centre, axis, cylinder->half.y), axis,
                      radial_direction(cylinder, offset), cylinder->half.x};
}

static Vec3 rim_position(const RimPoint *rim) {
    return vec3_add_scaled(rim->centre, rim->radial, rim->radius);
}

// A Cayley rotation by about `arc` metres, and at most half a radian. Returns the angle.
static double rim_advance(RimPoint *rim, Vec3 tangent, double arc) {
    double half = scalar_clamp(arc / (2 * rim->radius), -0.25, 0.25), scale = 1 / (1 + half * half);
    rim->radial = vec3_add_scaled(vec3_scale(rim->radial, (1 - half * half) * scale), tangent,
                                  2 * half * scale);
    return fabs(2 * half);
}

// Newton's method on the squared distance, by arc length along each rim.
Separation rim_to_rim(const Convex *a, const Convex *b, Vec3 near) {
    RimPoint first = rim_point_near(a, near), second = rim_point_near(b, near);
    double moved = INFINITY;
    for (int step = 0; step < MAX_NEWTON_STEPS && moved > 1e-5; step++) {
        Vec3 between = vec3_sub(rim_position(&second), rim_position(&first));
        Vec3 u = vec3_cross(first.axis, first.radial), v = vec3_cross(second.axis, second.radial);
        double uu = scalar_max(1 + vec3_dot(between, first.radial) / first.radius, 0.5),
               vv = scalar_max(1 - vec3_dot(between, second.radial) / second.radius, 0.5),
               uv = vec3_dot(u, v), on_u = vec3_dot(between, u), on_v = vec3_dot(between, v);
        double inverse = 1 / scalar_max(uu * vv - uv * uv, 1e-4);
        moved = rim_advance(&first, u, (vv * on_u - uv * on_v) * inverse) +
                rim_advance(&second, v, (uv * on_u - uu * on_v) * inverse);
    }
    Vec3 witness = rim_position(&first), between = vec3_sub(rim_position(&second), witness);
    Vec3 across =
        vec3_cross(vec3_cross(first.axis, first.radial), vec3_cross(second.axis, second.radial));
    Vec3 normal = vec3_length(between) > 1e-2 * first.radius ? between : across;
    double outward = vec3_dot(normal, vec3_add(first.axis, first.radial));
    normal = vec3_scale(normal, copysign(1 / (vec3_length(normal) + 1e-300), outward));
    // The whole length, so that points that have not converged fail the caller's check.
    return (Separation){copysign(vec3_length(between), vec3_dot(between, normal)), normal, witness};
}
