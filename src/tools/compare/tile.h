// What the SSIM and FLIP kernels work on: a piece of two pictures that fits in the cache.
#pragma once

#include "core/base/memory.h"
#include "core/math/vec3.h"

enum {
    SSIM_RADIUS = 5,
    NARROW_RADIUS = 6, // beyond it, FLIP's two narrow bells are below a float's precision
    FEATURE_RADIUS = 9,
    REACH = 10, // of the widest filter, pixels
    TILE_WIDTH = 128,
    TILE_HEIGHT = 96,
    TILE_MARGIN = 16, // left and right: the reach, rounded up to the widest lanes
    TILE_STRIDE = TILE_WIDTH + 2 * TILE_MARGIN,
    PLANE_FLOATS = TILE_STRIDE * (TILE_HEIGHT + 2 * REACH),
};

// One side of a symmetric or antisymmetric filter, from its middle.
typedef struct {
    float weights[REACH + 1];
} Filter;

typedef struct {
    Filter ssim;
    // FLIP's model of the eye. Blue-yellow is blurred by the sum of two bells.
    Filter luminance, red_green, blue_yellow[2];
    Filter feature, edge, point;
    float xyz_from_rgb[3][3], rgb_from_xyz[3][3]; // with white at (1, 1, 1)
} Filters;

Filters filters_make(void);

// It must start on a cache line.
typedef struct {
    // By picture and channel, as align_read_row gives them, with REACH more rows above and below.
    float values[2][4][PLANE_FLOATS];
    float scratch[2][3][PLANE_FLOATS];
    // The results, with no margins. `ssim_loss` is 1 - SSIM, summed over the channels.
    float ssim_loss[TILE_HEIGHT][TILE_WIDTH], flip[TILE_HEIGHT][TILE_WIDTH];
    int width, height, channels; // the width is a multiple of TILE_MARGIN
} Tile;

typedef void TileKernel(Tile *tile, const Filters *filters);
