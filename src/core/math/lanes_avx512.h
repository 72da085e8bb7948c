// Sixteen lanes on x86 with AVX-512. See lanes.h.
#pragma once

#include <immintrin.h>

DECLARE_LANES(16);
typedef __mmask16 Mask;

static inline Mask real_less(Real a, Real b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
static inline Mask real_less_equal(Real a, Real b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
static inline Real real_select(Mask m, Real a, Real b) { return _mm512_mask_blend_ps(m, b, a); }
static inline Real real_min(Real a, Real b) { return _mm512_min_ps(a, b); }
static inline Real real_max(Real a, Real b) { return _mm512_max_ps(a, b); }
static inline Real real_sqrt(Real a) { return _mm512_sqrt_ps(a); }
static inline unsigned mask_bits(Mask m) { return m; }
static inline bool mask_any(Mask m) { return m != 0; }

static inline unsigned mask_count(Mask m) { return (unsigned)__builtin_popcount(m); }

// Merging into `a`, since the zeroing form waits for its last result on some processors.
static inline Real real_compress(Mask m, Real a) { return _mm512_mask_compress_ps(a, m, a); }

static inline Mask ints_equal(Ints a, Ints b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

static inline Mask ints_less(Ints a, Ints b) {
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

static inline void transpose_records(Real row[8]) {
    Real fours[8];
    UNROLLED for (int k = 0; k < 8; k += 4) {
        Real low01 = _mm512_unpacklo_ps(row[k], row[k + 1]);
        Real high01 = _mm512_unpackhi_ps(row[k], row[k + 1]);
        Real low23 = _mm512_unpacklo_ps(row[k + 2], row[k + 3]);
        Real high23 = _mm512_unpackhi_ps(row[k + 2], row[k + 3]);
        fours[k] = _mm512_shuffle_ps(low01, low23, 0x44);
        fours[k + 1] = _mm512_shuffle_ps(low01, low23, 0xee);
        fours[k + 2] = _mm512_shuffle_ps(high01, high23, 0x44);
        fours[k + 3] = _mm512_shuffle_ps(high01, high23, 0xee);
    }
    UNROLLED for (int k = 0; k < 4; k++) {
        row[k] = __builtin_shufflevector(fours[k], fours[k + 4], 0, 1, 2, 3, 16, 17, 18, 19, 8, 9,
                                         10, 11, 24, 25, 26, 27);
        row[k + 4] = __builtin_shufflevector(fours[k], fours[k + 4], 4, 5, 6, 7, 20, 21, 22, 23, 12,
                                             13, 14, 15, 28, 29, 30, 31);
    }
}

static inline Real load_records(const float *table, const uint32_t *index, int k) {
    const __m256 *records = (const __m256 *)table;
    return _mm512_insertf32x8(_mm512_castps256_ps512(records[index[k]]), records[index[k + 8]], 1);
}

static inline void store_records(float *table, const uint32_t *index, int k, Real row) {
    __m256 *records = (__m256 *)table;
    records[index[k]] = _mm512_castps512_ps256(row);
    records[index[k + 8]] = _mm512_extractf32x8_ps(row, 1);
}
