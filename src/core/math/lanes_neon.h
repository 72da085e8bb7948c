// Four lanes on 64-bit Arm. See lanes.h.
#pragma once

#include <arm_neon.h>

DECLARE_LANES(4);

#include "core/math/lanes_masks.h"

static inline Real real_select(Mask m, Real a, Real b) { return vbslq_f32((uint32x4_t)m, a, b); }
static inline Real real_min(Real a, Real b) { return real_select(a < b, a, b); }
static inline Real real_max(Real a, Real b) { return real_select(a > b, a, b); }
static inline Real real_sqrt(Real a) { return vsqrtq_f32(a); }
static inline unsigned mask_bits(Mask m) {
    return vaddvq_u32((uint32x4_t)(m & (Ints){1, 2, 4, 8}));
}
static inline bool mask_any(Mask m) { return vmaxvq_u32((uint32x4_t)m) != 0; }

#include "core/math/lanes_shuffle4.h"
