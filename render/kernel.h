// What all the ray tracer's kernels share. Each .c file in this folder is compiled once for each
// instruction set, with TOPPLE_LANES naming its lanes and TOPPLE_BUILD the build.
//
// A lane's result must never depend on its neighbours, or packets of different widths would give
// different pixels. Work may be skipped when no lane needs it, but only if doing it would have
// changed nothing. A lane that is not active may hold anything, even NaN, so it is selected away
// and never multiplied by zero.
#pragma once

#include "core/math/lanes_angles.h"
#include "render/scene/frame_scene.h"

#define KERNEL_INLINE static inline __attribute__((always_inline))

// For one that is long, and called from several places.
#define KERNEL_FUNCTION static __attribute__((noinline, unused))

#define FLOAT_PI ((float)PI)

// A packet of pixels is a small rectangle, so that its rays stay together.
enum { PACKET_WIDTH = LANES > 4 ? 4 : 2, PACKET_HEIGHT = LANES / PACKET_WIDTH };

KERNEL_INLINE Ints packet_columns(int left) {
    return (ints_counting() & (PACKET_WIDTH - 1)) + left;
}
KERNEL_INLINE Ints packet_rows(int top) { return (ints_counting() >> PACKET_WIDTH / 2) + top; }

KERNEL_INLINE Real3 real3_of(float x) { return real3_repeat(real_all(x)); }
KERNEL_INLINE Real real3_sum(Real3 a) { return a.x + a.y + a.z; }
KERNEL_INLINE Real real_where(Mask mask, Real a) { return real_select(mask, a, real_all(0)); }
KERNEL_INLINE Real3 real3_where(Mask mask, Real3 a) { return real3_select(mask, a, real3_of(0)); }
KERNEL_INLINE Real real_lerp(Real a, Real b, Real share) { return a + (b - a) * share; }
KERNEL_INLINE Real real_above(Real a, float least) { return real_max(a, real_all(least)); }
KERNEL_INLINE Real real_below(Real a, float most) { return real_min(a, real_all(most)); }
KERNEL_INLINE Mask mask_if(bool all) { return all ? mask_all() : mask_none(); }
KERNEL_INLINE Mask ints_have(Ints a, int32_t bit) { return ints_less(ints_all(0), a & bit); }

KERNEL_INLINE Real3 real3_root(Real3 a) {
    return (Real3){real_sqrt(a.x), real_sqrt(a.y), real_sqrt(a.z)};
}

KERNEL_INLINE Real3 mirrored(Real3 direction, Real3 normal) {
    return real3_add_scaled(direction, normal, -2 * real3_dot(direction, normal));
}

// Bits that are far from those of the pixels around: a lattice on the plastic number.
KERNEL_INLINE Words tet_mesh_bits(Ints x, Ints y) {
    return (Words)x * 0xc13fa9a9U + (Words)y * 0x91e10da5U;
}

// From 0 up to, but not including, 1.
KERNEL_INLINE Real even_share(Words bits) { return real_from_ints((Ints)(bits >> 16)) * 0x1p-16f; }

// Three unit vectors at right angles.
typedef struct {
    Real3 x, y, z;
} Axes;

// With the given z (Duff et al., "Building an orthonormal basis, revisited", 2017).
KERNEL_INLINE Axes axes_about(Real3 z) {
    Real sign = real_with_sign_of(real_all(1), z.z), a = -1 / (sign + z.z), b = z.x * z.y * a;
    return (Axes){
        {1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

KERNEL_INLINE Real3 into_axes(const Axes *axes, Real3 vector) {
    return (Real3){real3_dot(vector, axes->x), real3_dot(vector, axes->y),
                   real3_dot(vector, axes->z)};
}

KERNEL_INLINE Real3 out_of_axes(const Axes *axes, Real3 vector) {
    Real3 sum = real3_add_scaled(real3_scale(axes->x, vector.x), axes->y, vector.y);
    return real3_add_scaled(sum, axes->z, vector.z);
}

// A record is eight numbers, of which some may be integers.
typedef struct {
    Real field[8];
} Record;

KERNEL_INLINE Real3 record_vector(const Record *record, int first) {
    return (Real3){record->field[first], record->field[first + 1], record->field[first + 2]};
}

// The same bits in every lane, whether they are a float or an integer.
KERNEL_INLINE Real record_value(const void *value) {
    int32_t bits;
    memcpy(&bits, value, sizeof bits);
    return (Real)ints_all(bits);
}

KERNEL_INLINE Record record_for_all(const void *table, size_t index) {
    Record record;
    UNROLLED for (size_t k = 0; k < 8; k++) record.field[k] =
        record_value((const float *)table + 8 * index + k);
    return record;
}

KERNEL_INLINE Record record_for_each(const void *table, Ints index) {
    Record record;
    uint32_t indices[LANES];
    memcpy(indices, &index, sizeof indices);
    real_gather(table, indices, record.field);
    return record;
}

// Some lane must be active. Most packets want the same record in every lane.
KERNEL_INLINE Record record_at(const void *table, Ints index, Mask active) {
    int32_t first = index[mask_first(active)];
    if (!mask_any(mask_without(active, ints_equal(index, ints_all(first)))))
        return record_for_all(table, (size_t)first);
    return record_for_each(table, ints_select(active, index, ints_all(first)));
}

// For a table of single floats or integers. Lanes that are not active get the first.
KERNEL_INLINE Real values_at(const void *table, Ints index, Mask active) {
    int32_t indices[LANES], values[LANES];
    real_write(indices, real_where(active, (Real)index));
    for (int lane = 0; lane < LANES; lane++)
        memcpy(&values[lane], (const int32_t *)table + indices[lane], sizeof *values);
    return real_read(values);
}
