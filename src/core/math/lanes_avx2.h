// Eight lanes on x86 with AVX2. See lanes.h.
#pragma once

#include <immintrin.h>

DECLARE_LANES(8);

#include "core/math/lanes_compress.h"
#include "core/math/lanes_masks.h"

static inline Real real_select(Mask m, Real a, Real b) { return _mm256_blendv_ps(b, a, (Real)m); }
static inline Real real_min(Real a, Real b) { return _mm256_min_ps(a, b); }
static inline Real real_max(Real a, Real b) { return _mm256_max_ps(a, b); }
static inline Real real_sqrt(Real a) { return _mm256_sqrt_ps(a); }
static inline unsigned mask_bits(Mask m) { return (unsigned)_mm256_movemask_ps((Real)m); }
static inline bool mask_any(Mask m) { return mask_bits(m) != 0; }

static inline unsigned mask_count(Mask m) { return (unsigned)__builtin_popcount(mask_bits(m)); }

static inline Real real_compress(Mask m, Real a) {
    unsigned low = mask_bits(m) & 15, high = mask_bits(m) >> 4;
    uint64_t upper = nibble_positions(high) + 0x04040404U;
    uint64_t order = nibble_positions(low) | upper << 8 * nibble_count(low);
    return _mm256_permutevar8x32_ps(a, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)order)));
}

static inline void transpose_records(Real row[8]) {
    Real fours[8];
    UNROLLED for (int k = 0; k < 8; k += 4) {
        Real low01 = _mm256_unpacklo_ps(row[k], row[k + 1]);
        Real high01 = _mm256_unpackhi_ps(row[k], row[k + 1]);
        Real low23 = _mm256_unpacklo_ps(row[k + 2], row[k + 3]);
        Real high23 = _mm256_unpackhi_ps(row[k + 2], row[k + 3]);
        fours[k] = _mm256_shuffle_ps(low01, low23, 0x44);
        fours[k + 1] = _mm256_shuffle_ps(low01, low23, 0xee);
        fours[k + 2] = _mm256_shuffle_ps(high01, high23, 0x44);
        fours[k + 3] = _mm256_shuffle_ps(high01, high23, 0xee);
    }
    UNROLLED for (int k = 0; k < 4; k++) {
        row[k] = __builtin_shufflevector(fours[k], fours[k + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        row[k + 4] = __builtin_shufflevector(fours[k], fours[k + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

static inline Real load_records(const float *table, const uint32_t *index, int k) {
    return ((const Real *)table)[index[k]];
}

static inline void store_records(float *table, const uint32_t *index, int k, Real row) {
    ((Real *)table)[index[k]] = row;
}
