// Portable SIMD vectors of floats and integers. Include "core/math/real.h" rather than this.
//
// TOPPLE_LANES names one of the lanes_*.h headers, the only files with intrinsics. Every operation
// is exactly rounded and stays within its lane, so all of them give the same bits. There is no
// fused multiply-add, and min and max are compare-and-select, since processors differ on NaN.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define DECLARE_LANES(count)                                                                       \
    enum { LANES = (count) };                                                                      \
    typedef float Real __attribute__((vector_size(4 * (count))));                                  \
    typedef uint32_t Uints __attribute__((vector_size(4 * (count))));                              \
    typedef int32_t Ints __attribute__((vector_size(4 * (count))))

// Besides arithmetic, that header gives real_compress, which moves the active lanes to the front,
// in order, and leaves anything in the rest.
#include TOPPLE_LANES

// The address must be a multiple of the size of a Real.
static inline Real real_load(const float *values) { return *(const Real *)values; }

static inline Real real_load_unaligned(const void *values) {
    Real a;
    memcpy(&a, values, sizeof a);
    return a;
}

static inline void real_store_unaligned(void *values, Real a) { memcpy(values, &a, sizeof a); }

static inline void real_set_lane(Real *a, int lane, double x) { ((float *)a)[lane] = (float)x; }
static inline double real_lane(const Real *a, int lane) { return ((const float *)a)[lane]; }

// Gather with an AoS to SoA transpose. The table holds records of eight floats, and starts on a
// cache line. Each lane gets the fields of the record at its index.
static inline void real_gather(const float *table, const uint32_t *index, Real fields[8]) {
    UNROLLED for (int k = 0; k < 8; k++) fields[k] = load_records(table, index, k);
    transpose_records(fields);
}

// The reverse. It overwrites `fields`.
static inline void real_scatter(float *table, const uint32_t *index, Real fields[8]) {
    transpose_records(fields);
    UNROLLED for (int k = 0; k < 8; k++) store_records(table, index, k, fields[k]);
}

static inline Real real_splat(float x) { return x - (Real){0}; }
static inline Ints ints_splat(int32_t x) { return x + (Ints){0}; }
static inline Real real_abs(Real a) { return (Real)((Ints)a & INT32_MAX); }
static inline Real real_from_ints(Ints a) { return __builtin_convertvector(a, Real); }

// Rounds toward zero. The value must fit.
static inline Ints ints_from_real(Real a) { return __builtin_convertvector(a, Ints); }

static inline Ints ints_select(Mask mask, Ints a, Ints b) {
    return (Ints)real_select(mask, (Real)a, (Real)b);
}

// 0, 1, 2...
static inline Ints ints_iota(void) {
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (Ints)real_load_unaligned(numbers);
}

static inline Mask mask_none(void) { return ints_less((Ints){0}, (Ints){0}); }
static inline Mask mask_all(void) { return ints_equal((Ints){0}, (Ints){0}); }
static inline Mask mask_and_not(Mask a, Mask b) { return (Mask)(a & ~b); }
static inline Mask mask_below(int count) { return ints_less(ints_iota(), ints_splat(count)); }
static inline int mask_first(Mask mask) { return __builtin_ctz(mask_bits(mask)); }

// To the nearest whole number, for |a| < 2^22: the sum has no bits left for a fraction.
static inline Real real_round(Real a) { return (a + 0x1.8p23f) - 0x1.8p23f; }

static inline Real real_floor(Real a) {
    Real nearest = real_round(a);
    return real_select(real_less(a, nearest), nearest - 1, nearest);
}

// For a positive, normal number; good to about 1e-7.
static inline Real real_log2(Real a) {
    const int32_t root_half = 0x3f3504f3; // the bits of sqrt(1/2)
    Ints exponent = ((Ints)a - root_half) >> 23;
    Real mantissa = (Real)((Ints)a - exponent * (1 << 23));
    // log2 m = (2 / ln 2) artanh((m - 1) / (m + 1))
    Real z = (mantissa - 1) / (mantissa + 1), zz = z * z;
    Real series = 2.88539008f + zz * (0.961796694f + zz * (0.577078016f + zz * 0.412198583f));
    return real_from_ints(exponent) + z * series;
}

// For a <= 0. It stops falling at 2^-60, which keeps later products clear of slow subnormals.
static inline Real real_exp2(Real a) {
    a = real_max(a, real_splat(-60));
    Real whole = real_round(a), x = (a - whole) * 0.693147181f;
    Real tail = 1.f / 6 + x * (1.f / 24 + x * (1.f / 120 + x * (1.f / 720)));
    Real series = 1 + x * (1 + x * (0.5f + x * tail));
    return series * (Real)((ints_from_real(whole) + 127) << 23);
}

// The base is taken to lie from 0 to 1, and the exponent must not be negative.
static inline Real real_pow(Real base, Real exponent) {
    base = real_min(real_max(base, real_splat(1e-30f)), real_splat(1));
    return real_exp2(exponent * real_log2(base));
}
