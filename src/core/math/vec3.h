// Three-dimensional vectors and matrices of doubles, passed by value.
#pragma once

#include "core/math/scalar.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    double x, y, z;
} Vec3;

static inline Vec3 vec3_splat(double s) { return (Vec3){s, s, s}; }
static inline Vec3 vec3_add(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vec3 vec3_sub(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Vec3 vec3_mul(Vec3 a, Vec3 b) { return (Vec3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline Vec3 vec3_div(Vec3 a, Vec3 b) { return (Vec3){a.x / b.x, a.y / b.y, a.z / b.z}; }
static inline Vec3 vec3_scale(Vec3 a, double s) { return (Vec3){a.x * s, a.y * s, a.z * s}; }
static inline Vec3 vec3_negate(Vec3 a) { return (Vec3){-a.x, -a.y, -a.z}; }
static inline Vec3 vec3_abs(Vec3 a) { return (Vec3){fabs(a.x), fabs(a.y), fabs(a.z)}; }
static inline double vec3_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec3_length(Vec3 a) { return sqrt(vec3_dot(a, a)); }
static inline double vec3_distance(Vec3 a, Vec3 b) { return vec3_length(vec3_sub(a, b)); }
static inline double vec3_min_component(Vec3 a) { return scalar_min(a.x, scalar_min(a.y, a.z)); }
static inline double vec3_max_component(Vec3 a) { return scalar_max(a.x, scalar_max(a.y, a.z)); }
static inline double vec3_middle_component(Vec3 a) {
    return a.x + a.y + a.z - vec3_max_component(a) - vec3_min_component(a);
}
static inline bool vec3_is_zero(Vec3 a) { return a.x == 0 && a.y == 0 && a.z == 0; }
static inline double vec3_at(Vec3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }
static inline Vec3 vec3_axis(int axis) { return (Vec3){axis == 0, axis == 1, axis == 2}; }

static inline Vec3 vec3_add_scaled(Vec3 a, Vec3 b, double s) {
    return vec3_add(a, vec3_scale(b, s));
}

static inline Vec3 vec3_lerp(Vec3 a, Vec3 b, double t) {
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline Vec3 vec3_min(Vec3 a, Vec3 b) {
    return (Vec3){scalar_min(a.x, b.x), scalar_min(a.y, b.y), scalar_min(a.z, b.z)};
}

static inline Vec3 vec3_max(Vec3 a, Vec3 b) {
    return (Vec3){scalar_max(a.x, b.x), scalar_max(a.y, b.y), scalar_max(a.z, b.z)};
}

// The zero vector stays zero.
static inline Vec3 vec3_normalize(Vec3 a) {
    double length = vec3_length(a);
    return length > 0 ? vec3_div(a, vec3_splat(length)) : a;
}

// Vector rejection: the component of `a` perpendicular to a unit normal.
static inline Vec3 vec3_reject(Vec3 a, Vec3 normal) {
    return vec3_add_scaled(a, normal, -vec3_dot(a, normal));
}

static inline Vec3 vec3_clamp_length(Vec3 a, double max_length) {
    double square = vec3_dot(a, a);
    return square > max_length * max_length ? vec3_scale(a, max_length / sqrt(square)) : a;
}

// Some unit vector at right angles to a unit normal.
static inline Vec3 vec3_perpendicular(Vec3 normal) {
    return vec3_normalize(vec3_cross(normal, vec3_axis(fabs(normal.x) < 0.6 ? 0 : 1)));
}

typedef struct {
    Vec3 column[3];
} Mat3;

static inline Vec3 mat3_apply(const Mat3 *m, Vec3 v) {
    Vec3 sum = vec3_add_scaled(vec3_scale(m->column[0], v.x), m->column[1], v.y);
    return vec3_add_scaled(sum, m->column[2], v.z);
}

static inline Vec3 mat3_apply_transposed(const Mat3 *m, Vec3 v) {
    return (Vec3){vec3_dot(m->column[0], v), vec3_dot(m->column[1], v), vec3_dot(m->column[2], v)};
}

// The renderer's stored form of a vector.
typedef struct {
    float x, y, z;
} Float3;

static inline Vec3 vec3_from(Float3 a) { return (Vec3){a.x, a.y, a.z}; }
static inline Float3 float3_from(Vec3 a) { return (Float3){(float)a.x, (float)a.y, (float)a.z}; }
