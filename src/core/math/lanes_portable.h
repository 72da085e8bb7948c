// Four lanes with no intrinsics, for any processor. See lanes.h.
#pragma once

#include <math.h>

DECLARE_LANES(4);

#include "core/math/lanes_masks.h"

static inline Real real_select(Mask m, Real a, Real b) {
    return (Real)(((Ints)a & m) | ((Ints)b & ~m));
}

static inline Real real_min(Real a, Real b) { return real_select(a < b, a, b); }
static inline Real real_max(Real a, Real b) { return real_select(a > b, a, b); }

static inline Real real_sqrt(Real a) {
    return (Real){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

static inline unsigned mask_bits(Mask m) {
    return (unsigned)((m[0] & 1) | (m[1] & 2) | (m[2] & 4) | (m[3] & 8));
}

static inline bool mask_any(Mask m) {
    typedef int64_t Halves __attribute__((vector_size(sizeof m)));
    return (((Halves)m)[0] | ((Halves)m)[1]) != 0;
}

#include "core/math/lanes_shuffle4.h"
