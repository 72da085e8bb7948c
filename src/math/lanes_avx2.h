// Eight lanes on x86 with AVX2. See lanes.h.
#pragma once

#include <immintrin.h>

DECLARE_LANES(8);

#include "math/lanes_masks.h"

static inline Real real_select(Mask m, Real a, Real b) { return _mm256_blendv_ps(b, a, (Real)m); }
static inline Real real_min(Real a, Real b) { return _mm256_min_ps(a, b); }
static inline Real real_max(Real a, Real b) { return _mm256_max_ps(a, b); }
static inline Real real_sqrt(Real a) { return _mm256_sqrt_ps(a); }
static inline unsigned mask_bits(Mask m) { return (unsigned)_mm256_movemask_ps((Real)m); }
static inline bool mask_any(Mask m) { return mask_bits(m) != 0; }
