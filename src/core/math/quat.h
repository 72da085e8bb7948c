// Rotations as unit quaternions, poses and twists.
#pragma once

#include "core/math/vec3.h"

typedef struct {
    double w, x, y, z;
} Quat;

#define QUAT_IDENTITY ((Quat){1, 0, 0, 0})

static inline Quat quat_inverse(Quat q) { return (Quat){q.w, -q.x, -q.y, -q.z}; }

// Along the axis of rotation, and as long as the sine of half its angle.
static inline Vec3 quat_vector_part(Quat q) { return (Vec3){q.x, q.y, q.z}; }

static inline double quat_dot(Quat a, Quat b) {
    return a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z;
}

// The rotation b, then a.
static inline Quat quat_mul(Quat a, Quat b) {
    return (Quat){a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
                  a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                  a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                  a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w};
}

static inline Quat quat_normalize(Quat q) {
    double scale = 1 / sqrt(quat_dot(q, q));
    return (Quat){q.w * scale, q.x * scale, q.y * scale, q.z * scale};
}

// This form, unlike those that start from 1 - 2 x^2, gives exact zeros after a quarter turn, so a
// ball that meets such a wall head-on stays on its line.
static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 axis = {q.x, q.y, q.z};
    Vec3 sum = vec3_scale(v, q.w * q.w - vec3_dot(axis, axis));
    sum = vec3_add_scaled(sum, axis, 2 * vec3_dot(axis, v));
    return vec3_add_scaled(sum, vec3_cross(axis, v), 2 * q.w);
}

static inline Vec3 quat_unrotate(Quat q, Vec3 v) { return quat_rotate(quat_inverse(q), v); }

// Axis and angle, with the angle in whole turns.
static inline Quat quat_from_turns(Vec3 unit_axis, double turns) {
    SinCos half = scalar_sin_cos_turns(turns / 2);
    return (Quat){half.cos, unit_axis.x * half.sin, unit_axis.y * half.sin, unit_axis.z * half.sin};
}

// Applies a rotation vector in world axes, rad, by the exponential map.
static inline Quat quat_integrate(Quat q, Vec3 rotation) {
    double angle = vec3_length(rotation);
    if (angle == 0)
        return q;
    Quat step = quat_from_turns(vec3_scale(rotation, 1 / angle), angle / (2 * PI));
    return quat_normalize(quat_mul(step, q));
}

// Normalised lerp along the shorter arc. It is near enough to slerp for nearby rotations.
static inline Quat quat_nlerp(Quat a, Quat b, double t) {
    double wa = 1 - t, wb = quat_dot(a, b) < 0 ? -t : t;
    return quat_normalize(
        (Quat){wa * a.w + wb * b.w, wa * a.x + wb * b.x, wa * a.y + wb * b.y, wa * a.z + wb * b.z});
}

// The columns are the body's axes in the world.
static inline Mat3 quat_to_mat3(Quat q) {
    double ww = q.w * q.w, xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    double xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (Mat3){{{ww + xx - yy - zz, 2 * (xy + wz), 2 * (xz - wy)},
                   {2 * (xy - wz), ww - xx + yy - zz, 2 * (yz + wx)},
                   {2 * (xz + wy), 2 * (yz - wx), ww - xx - yy + zz}}};
}

// A rigid transform.
typedef struct {
    Vec3 position;
    Quat orientation;
} Pose;

typedef struct {
    Vec3 velocity; // m/s
    Vec3 spin;     // rad/s, world axes
} Twist;

static inline Vec3 pose_world_from_body(Pose pose, Vec3 point) {
    return vec3_add(pose.position, quat_rotate(pose.orientation, point));
}

static inline Vec3 pose_body_from_world(Pose pose, Vec3 point) {
    return quat_unrotate(pose.orientation, vec3_sub(point, pose.position));
}

// The pose in the world of something that has `inner` in the axes of `outer`.
static inline Pose pose_compose(Pose outer, Pose inner) {
    return (Pose){pose_world_from_body(outer, inner.position),
                  quat_mul(outer.orientation, inner.orientation)};
}

// The reverse: a pose in the world, in the axes of `outer`.
static inline Pose pose_relative(Pose outer, Pose pose) {
    return (Pose){pose_body_from_world(outer, pose.position),
                  quat_mul(quat_inverse(outer.orientation), pose.orientation)};
}
