// Sixteen lanes on x86 with AVX-512. See lanes.h.
#pragma once

#include <immintrin.h>

DECLARE_LANES(16);
typedef __mmask16 Mask;

static inline Mask real_less(Real a, Real b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
static inline Mask real_at_most(Real a, Real b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
static inline Real real_select(Mask m, Real a, Real b) { return _mm512_mask_blend_ps(m, b, a); }
static inline Real real_min(Real a, Real b) { return _mm512_min_ps(a, b); }
static inline Real real_max(Real a, Real b) { return _mm512_max_ps(a, b); }
static inline Real real_sqrt(Real a) { return _mm512_sqrt_ps(a); }
static inline unsigned mask_bits(Mask m) { return m; }
static inline bool mask_any(Mask m) { return m != 0; }

static inline Mask ints_equal(Ints a, Ints b) {
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

static inline Mask ints_less(Ints a, Ints b) {
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}
