// SIMD helpers for all the ray tracer's kernels. Each .c file in a kernels/ folder is compiled once
// per instruction set, with TOPPLE_LANES naming its lanes header and TOPPLE_BUILD the build.
// A lane's result must never depend on other lanes, or packets of different widths would give
// different pixels. Work may be skipped when no lane needs it, but only if doing it would have
// changed nothing. An inactive lane may hold anything, even NaN, so it is selected away and never
// multiplied by zero.
#pragma once

#include "core/base/memory.h"
#include "core/math/lanes_angles.h"
#include "core/math/vec3.h"

#define KERNEL_INLINE static inline __attribute__((always_inline))

// For a long function with several callers.
#define KERNEL_FUNCTION static __attribute__((noinline, unused))

#define FLOAT_PI ((float)PI)

// A pixel packet is a small rectangle, which keeps its rays coherent.
enum { PACKET_WIDTH = LANES > 4 ? 4 : 2, PACKET_HEIGHT = LANES / PACKET_WIDTH };

KERNEL_INLINE Ints packet_columns(int left) { return (ints_iota() & (PACKET_WIDTH - 1)) + left; }
KERNEL_INLINE Ints packet_rows(int top) { return (ints_iota() >> PACKET_WIDTH / 2) + top; }

KERNEL_INLINE Real3 real3_splat(float x) { return real3_from_real(real_splat(x)); }
KERNEL_INLINE Real real3_sum(Real3 a) { return a.x + a.y + a.z; }
KERNEL_INLINE Real real_where(Mask mask, Real a) { return real_select(mask, a, real_splat(0)); }
KERNEL_INLINE Real3 real3_where(Mask mask, Real3 a) {
    return real3_select(mask, a, real3_splat(0));
}
KERNEL_INLINE Real squared(Real a) { return a * a; }
KERNEL_INLINE Real real_lerp(Real a, Real b, Real t) { return a + (b - a) * t; }
KERNEL_INLINE Real real_maxf(Real a, float low) { return real_max(a, real_splat(low)); }
KERNEL_INLINE Real real_minf(Real a, float high) { return real_min(a, real_splat(high)); }
KERNEL_INLINE Mask mask_if(bool all) { return all ? mask_all() : mask_none(); }
KERNEL_INLINE Mask ints_have_bit(Ints a, int32_t bit) { return ints_less(ints_splat(0), a & bit); }

KERNEL_INLINE void select_fields(Mask mask, const void *from, void *to, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof(Real))
        real_store_unaligned((char *)to + offset,
                             real_select(mask, real_load_unaligned((const char *)from + offset),
                                         real_load_unaligned((char *)to + offset)));
}

// Copies those lanes of a struct whose members are all SIMD registers.
#define SELECT_FIELDS(mask, from, to) select_fields(mask, from, to, sizeof *(to))

KERNEL_INLINE Real3 real3_sqrt(Real3 a) {
    return (Real3){real_sqrt(a.x), real_sqrt(a.y), real_sqrt(a.z)};
}

KERNEL_INLINE Real3 mirror_direction(Real3 direction, Real3 normal) {
    return real3_add_scaled(direction, normal, -2 * real3_dot(direction, normal));
}

// The R2 low-discrepancy sequence (a lattice on the plastic number): neighbouring pixels differ
// widely.
KERNEL_INLINE Uints r2_sequence_bits(Ints x, Ints y) {
    return (Uints)x * 0xc13fa9a9U + (Uints)y * 0x91e10da5U;
}

// In [0, 1).
KERNEL_INLINE Real unit_from_bits(Uints bits) {
    return real_from_ints((Ints)(bits >> 16)) * 0x1p-16f;
}

// Orthonormal basis.
typedef struct {
    Real3 x, y, z;
} Onb;

// With the given z (Duff et al., "Building an orthonormal basis, revisited", 2017).
KERNEL_INLINE Onb onb_from_z(Real3 z) {
    Real sign = real_with_sign_of(real_splat(1), z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (Onb){
        {1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

KERNEL_INLINE Real3 onb_to_local(const Onb *onb, Real3 vector) {
    return (Real3){real3_dot(vector, onb->x), real3_dot(vector, onb->y), real3_dot(vector, onb->z)};
}

KERNEL_INLINE Real3 onb_from_local(const Onb *onb, Real3 vector) {
    Real3 sum = real3_add_scaled(real3_scale(onb->x, vector.x), onb->y, vector.y);
    return real3_add_scaled(sum, onb->z, vector.z);
}

// One gathered record of eight floats, some of which may hold integer bits.
typedef struct {
    Real field[8];
} RecordLanes;

KERNEL_INLINE Real3 record_vector(const RecordLanes *record, int first) {
    return (Real3){record->field[first], record->field[first + 1], record->field[first + 2]};
}

// Broadcasts 32 bits, whether they are a float or an integer.
KERNEL_INLINE Real broadcast_bits(const void *value) {
    int32_t bits;
    memcpy(&bits, value, sizeof bits);
    return (Real)ints_splat(bits);
}

KERNEL_INLINE RecordLanes record_broadcast(const void *table, size_t index) {
    RecordLanes record;
    UNROLLED for (size_t k = 0; k < 8; k++) record.field[k] =
        broadcast_bits((const float *)table + 8 * index + k);
    return record;
}

KERNEL_INLINE RecordLanes record_gather(const void *table, Ints index) {
    RecordLanes record;
    uint32_t indices[LANES];
    memcpy(indices, &index, sizeof indices);
    real_gather(table, indices, record.field);
    return record;
}

// At least one lane must be active. Most packets are uniform, and need only a broadcast.
KERNEL_INLINE RecordLanes record_load(const void *table, Ints index, Mask active) {
    int32_t first = index[mask_first(active)];
    if (!mask_any(mask_and_not(active, ints_equal(index, ints_splat(first)))))
        return record_broadcast(table, (size_t)first);
    return record_gather(table, ints_select(active, index, ints_splat(first)));
}

// For a table of single floats or integers. Inactive lanes get element 0.
KERNEL_INLINE Real gather_values(const void *table, Ints index, Mask active) {
    int32_t indices[LANES], values[LANES];
    real_store_unaligned(indices, real_where(active, (Real)index));
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&values[lane], (const int32_t *)table + indices[lane], sizeof *values);
    return real_load_unaligned(values);
}
