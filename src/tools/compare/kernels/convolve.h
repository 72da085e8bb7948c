// Filters along one axis. `step` is 1 to go across a tile, and TILE_STRIDE to go down it.
#pragma once

#include "core/math/real.h"
#include "tools/compare/tile.h"

// Radii are constants, so that each filter becomes straight code.
#define FILTER_INLINE static inline __attribute__((always_inline))
#define EVERY_TAP _Pragma("GCC unroll 10")

FILTER_INLINE Real convolve_even(const Filter *filter, int radius, const float *at,
                                 ptrdiff_t step) {
    Real sum = filter->weights[0] * real_read(at);
    EVERY_TAP for (int k = 1; k <= radius; k++) sum +=
        filter->weights[k] * (real_read(at + k * step) + real_read(at - k * step));
    return sum;
}

FILTER_INLINE Real convolve_odd(const Filter *filter, int radius, const float *at, ptrdiff_t step) {
    Real sum = real_all(0);
    EVERY_TAP for (int k = 1; k <= radius; k++) sum +=
        filter->weights[k] * (real_read(at + k * step) - real_read(at - k * step));
    return sum;
}

// For an even filter whose weights total 0. Written so, it gives exactly 0 on a flat colour.
FILTER_INLINE Real convolve_balanced(const Filter *filter, int radius, const float *at,
                                     ptrdiff_t step) {
    Real sum = real_all(0), twice = 2 * real_read(at);
    EVERY_TAP for (int k = 1; k <= radius; k++) sum +=
        filter->weights[k] * (real_read(at + k * step) + real_read(at - k * step) - twice);
    return sum;
}

// How many columns of a plane are in use.
static inline int tile_span(const Tile *tile) { return tile->width + 2 * TILE_MARGIN; }
