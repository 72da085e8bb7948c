// Compress, transpose and gather for instruction sets with four lanes. See lanes.h.
#pragma once

#include "core/math/lanes_compress.h"

static inline unsigned mask_count(Mask m) { return nibble_count(mask_bits(m)); }

static inline Real real_compress(Mask m, Real a) {
    uint32_t order = nibble_positions(mask_bits(m));
    return (Real){a[order & 3], a[order >> 8 & 3], a[order >> 16 & 3], a[order >> 24]};
}

static inline void transpose4(Real row[4]) {
    Real low01 = __builtin_shufflevector(row[0], row[1], 0, 4, 1, 5);
    Real high01 = __builtin_shufflevector(row[0], row[1], 2, 6, 3, 7);
    Real low23 = __builtin_shufflevector(row[2], row[3], 0, 4, 1, 5);
    Real high23 = __builtin_shufflevector(row[2], row[3], 2, 6, 3, 7);
    row[0] = __builtin_shufflevector(low01, low23, 0, 1, 4, 5);
    row[1] = __builtin_shufflevector(low01, low23, 2, 3, 6, 7);
    row[2] = __builtin_shufflevector(high01, high23, 0, 1, 4, 5);
    row[3] = __builtin_shufflevector(high01, high23, 2, 3, 6, 7);
}

static inline void transpose_records(Real row[8]) {
    transpose4(row);
    transpose4(row + 4);
}

static inline Real load_records(const float *table, const uint32_t *index, int k) {
    return ((const Real *)table)[2 * (size_t)index[k % 4] + (size_t)k / 4];
}

static inline void store_records(float *table, const uint32_t *index, int k, Real row) {
    ((Real *)table)[2 * (size_t)index[k % 4] + (size_t)k / 4] = row;
}
