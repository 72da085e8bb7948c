// Real: a scalar or a SIMD vector, so that geometry is written once for both.
//
// It is a double in ordinary files. In kernels, which are compiled with TOPPLE_LANES, it is a SIMD
// vector of floats, with a lane for each ray or contact. Code over Real uses + - * / as usual,
// combines Masks with & and |, and never branches on a value: it selects.
#pragma once

#include "core/math/vec3.h"

#ifdef TOPPLE_LANES

#include "core/math/lanes.h"

typedef float Scalar; // one lane

typedef struct {
    Real x, y, z;
} Real3;

static inline Real3 real3_from_float3(Float3 v) {
    return (Real3){real_splat(v.x), real_splat(v.y), real_splat(v.z)};
}

#else

#include <stdint.h>
#include <string.h>

typedef double Scalar;
typedef double Real;
typedef int Mask;
typedef Vec3 Real3;

enum { LANES = 1 };

static inline Real real_splat(double x) { return x; }
static inline Mask real_less(Real a, Real b) { return a < b; }
static inline Mask real_less_equal(Real a, Real b) { return a <= b; }
static inline Real real_select(Mask mask, Real a, Real b) { return mask ? a : b; }
static inline Real real_min(Real a, Real b) { return scalar_min(a, b); }
static inline Real real_max(Real a, Real b) { return scalar_max(a, b); }
static inline Real real_abs(Real a) { return fabs(a); }
static inline Real real_sqrt(Real a) { return sqrt(a); }
static inline Mask mask_and_not(Mask a, Mask b) { return a && !b; }
static inline bool mask_any(Mask mask) { return mask; }
static inline void real_set_lane(Real *a, int lane, double x) { a[lane] = x; }
static inline double real_lane(const Real *a, int lane) { return a[lane]; }

static inline void real_gather(const double *table, const uint32_t *index, Real fields[8]) {
    memcpy(fields, table + 8 * (size_t)*index, 8 * sizeof *fields);
}

static inline void real_scatter(double *table, const uint32_t *index, Real fields[8]) {
    memcpy(table + 8 * (size_t)*index, fields, 8 * sizeof *fields);
}

#endif

// Beyond every scene, yet its square still fits in a float.
#define REAL_FAR 1e18f
#define REAL_TINY 1e-18f

static inline Mask real_positive(Real a) { return real_less(real_splat(0), a); }

static inline Real real_clamp(Real a, float low, float high) {
    return real_min(real_max(a, real_splat(low)), real_splat(high));
}

static inline Real real_with_sign_of(Real magnitude, Real sign) {
    return real_select(real_less(sign, real_splat(0)), -magnitude, magnitude);
}

// 1 / a, but finite at 0, so that a product with it is never NaN.
static inline Real real_safe_inverse(Real a) {
    return 1 / real_select(real_less(real_abs(a), real_splat(REAL_TINY)), real_splat(REAL_TINY), a);
}

static inline Real3 real3_add(Real3 a, Real3 b) { return (Real3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Real3 real3_sub(Real3 a, Real3 b) { return (Real3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline Real3 real3_mul(Real3 a, Real3 b) { return (Real3){a.x * b.x, a.y * b.y, a.z * b.z}; }
static inline Real3 real3_scale(Real3 a, Real s) { return (Real3){a.x * s, a.y * s, a.z * s}; }
static inline Real3 real3_from_real(Real a) { return (Real3){a, a, a}; }
static inline Real real3_dot(Real3 a, Real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Real real3_length(Real3 a) { return real_sqrt(real3_dot(a, a)); }
static inline Real real3_min_component(Real3 a) { return real_min(a.x, real_min(a.y, a.z)); }
static inline Real real3_max_component(Real3 a) { return real_max(a.x, real_max(a.y, a.z)); }

static inline Real3 real3_add_scaled(Real3 a, Real3 b, Real s) {
    return real3_add(a, real3_scale(b, s));
}

static inline Real3 real3_cross(Real3 a, Real3 b) {
    return (Real3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Vector rejection: the component of `a` perpendicular to a unit normal.
static inline Real3 real3_reject(Real3 a, Real3 normal) {
    return real3_add_scaled(a, normal, -real3_dot(a, normal));
}

static inline Real3 real3_clamp_length(Real3 a, Real max_length) {
    Real length = real_sqrt(real3_dot(a, a) + REAL_TINY * REAL_TINY);
    return real3_scale(a, real_min(max_length / length, real_splat(1)));
}

static inline void real3_set_lane(Real3 *a, int lane, Vec3 v) {
    real_set_lane(&a->x, lane, v.x);
    real_set_lane(&a->y, lane, v.y);
    real_set_lane(&a->z, lane, v.z);
}

static inline Vec3 real3_lane(const Real3 *a, int lane) {
    return (Vec3){real_lane(&a->x, lane), real_lane(&a->y, lane), real_lane(&a->z, lane)};
}

static inline Real3 real3_lerp(Real3 a, Real3 b, Real t) {
    return real3_add_scaled(a, real3_sub(b, a), t);
}

static inline Real3 real3_abs(Real3 a) {
    return (Real3){real_abs(a.x), real_abs(a.y), real_abs(a.z)};
}

static inline Real3 real3_min(Real3 a, Real3 b) {
    return (Real3){real_min(a.x, b.x), real_min(a.y, b.y), real_min(a.z, b.z)};
}

static inline Real3 real3_max(Real3 a, Real3 b) {
    return (Real3){real_max(a.x, b.x), real_max(a.y, b.y), real_max(a.z, b.z)};
}

static inline Real3 real3_select(Mask mask, Real3 a, Real3 b) {
    return (Real3){real_select(mask, a.x, b.x), real_select(mask, a.y, b.y),
                   real_select(mask, a.z, b.z)};
}

static inline Real3 real3_safe_inverse(Real3 a) {
    return (Real3){real_safe_inverse(a.x), real_safe_inverse(a.y), real_safe_inverse(a.z)};
}

static inline Real3 real3_normalize(Real3 a) {
    return real3_scale(a, 1 / real_max(real3_length(a), real_splat(REAL_TINY)));
}
