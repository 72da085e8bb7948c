// The input of the SSIM and FLIP kernels: a cache-sized tile of both images, and the filters.
#pragma once

#include "core/base/memory.h"
#include "core/math/vec3.h"

enum {
    SSIM_RADIUS = 5,
    NARROW_RADIUS = 6, // beyond it, FLIP's two narrow Gaussians are below a float's precision
    FEATURE_RADIUS = 9,
    MAX_RADIUS = 10, // of the widest filter, pixels
    TILE_WIDTH = 128,
    TILE_HEIGHT = 96,
    TILE_MARGIN = 16, // left and right: MAX_RADIUS, rounded up to the widest SIMD vector
    TILE_STRIDE = TILE_WIDTH + 2 * TILE_MARGIN,
    PLANE_FLOATS = TILE_STRIDE * (TILE_HEIGHT + 2 * MAX_RADIUS),
};

// One half of a symmetric or antisymmetric filter, from its centre.
typedef struct {
    float weights[MAX_RADIUS + 1];
} FilterTaps;

typedef struct {
    FilterTaps ssim;
    // FLIP's contrast sensitivity filters. Blue-yellow is the sum of two Gaussians.
    FilterTaps luminance, red_green, blue_yellow[2];
    FilterTaps feature, edge, point;
    float xyz_from_rgb[3][3], rgb_from_xyz[3][3]; // with white at (1, 1, 1)
} MetricFilters;

MetricFilters filters_make(void);

// It must start on a cache line.
typedef struct {
    // By image and channel, from normalize_read_row, with MAX_RADIUS extra rows above and below.
    float values[2][4][PLANE_FLOATS];
    float scratch[2][3][PLANE_FLOATS];
    // The results, with no margins. `ssim_loss` is 1 - SSIM, summed over the channels.
    float ssim_loss[TILE_HEIGHT][TILE_WIDTH], flip[TILE_HEIGHT][TILE_WIDTH];
    int width, height, channels; // the width is a multiple of TILE_MARGIN
} MetricTile;

typedef void MetricKernel(MetricTile *tile, const MetricFilters *filters);
