// Filters along one axis. `step` is 1 to go across a tile, and TILE_STRIDE to go down it.
#pragma once

#include "compare/tile.h"
#include "math/real.h"

static inline Real convolve_even(const Filter *filter, const float *at, ptrdiff_t step) {
    Real sum = filter->weights[0] * real_read(at);
    for (int k = 1; k <= filter->radius; k++)
        sum += filter->weights[k] * (real_read(at + k * step) + real_read(at - k * step));
    return sum;
}

static inline Real convolve_odd(const Filter *filter, const float *at, ptrdiff_t step) {
    Real sum = real_all(0);
    for (int k = 1; k <= filter->radius; k++)
        sum += filter->weights[k] * (real_read(at + k * step) - real_read(at - k * step));
    return sum;
}

// For an even filter whose weights total 0. Written so, it gives exactly 0 on a flat colour.
static inline Real convolve_balanced(const Filter *filter, const float *at, ptrdiff_t step) {
    Real sum = real_all(0), twice = 2 * real_read(at);
    for (int k = 1; k <= filter->radius; k++)
        sum += filter->weights[k] * (real_read(at + k * step) + real_read(at - k * step) - twice);
    return sum;
}

// How many columns of a plane are in use.
static inline int tile_span(const Tile *tile) { return tile->width + 2 * TILE_MARGIN; }
