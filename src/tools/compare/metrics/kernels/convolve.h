// One pass of a separable convolution. `step` is 1 for horizontal, and TILE_STRIDE for vertical.
#pragma once

#include "core/math/real.h"
#include "tools/compare/metrics/tile.h"

// Radii are constants, so that each filter is fully unrolled.
#define FILTER_INLINE static inline __attribute__((always_inline))
#define EVERY_TAP _Pragma("GCC unroll 10")

FILTER_INLINE Real convolve_even(const FilterTaps *filter, int radius, const float *at,
                                 ptrdiff_t step) {
    Real sum = filter->weights[0] * real_load_unaligned(at);
    EVERY_TAP for (int k = 1; k <= radius; k++) sum +=
        filter->weights[k] *
        (real_load_unaligned(at + k * step) + real_load_unaligned(at - k * step));
    return sum;
}

FILTER_INLINE Real convolve_odd(const FilterTaps *filter, int radius, const float *at,
                                ptrdiff_t step) {
    Real sum = real_splat(0);
    EVERY_TAP for (int k = 1; k <= radius; k++) sum +=
        filter->weights[k] *
        (real_load_unaligned(at + k * step) - real_load_unaligned(at - k * step));
    return sum;
}

// For an even filter whose weights sum to 0. This form gives exactly 0 on a constant signal.
FILTER_INLINE Real convolve_balanced(const FilterTaps *filter, int radius, const float *at,
                                     ptrdiff_t step) {
    Real sum = real_splat(0), twice = 2 * real_load_unaligned(at);
    EVERY_TAP for (int k = 1; k <= radius; k++) sum +=
        filter->weights[k] *
        (real_load_unaligned(at + k * step) + real_load_unaligned(at - k * step) - twice);
    return sum;
}

// How many columns of a plane are in use.
static inline int tile_span(const MetricTile *tile) { return tile->width + 2 * TILE_MARGIN; }
