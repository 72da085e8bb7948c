// The worst small region of two pictures: what tells one wrong body from noise.
//
// Noise changes sign from pixel to pixel and a fault does not, so each square of 4, 8 ... 128
// pixels is scored by its mean signed difference, less that mean's standard error. Noise in a mean
// falls with the square's side, so scores are multiplied by side / 4 to share one scale.
//
// A denoiser leaves blotches that no square can tell from a fault. But blotches come in crowds, and
// a fault stands alone, so the worst square is measured against the worst ones elsewhere. That
// allowance has a limit, or else many faults would excuse each other.
#pragma once

#include "tools/compare/metrics.h"

typedef struct {
    double score; // 0 if nothing stands out from the noise, and then there is no area
    Area area;
} WorstRegion;

// For aligned pictures.
WorstRegion region_find_worst(const Image pictures[2], Isa isa);

// The rest is for the kernel. A square is 4 by 4 cells, and a cell has 1, 4, 16... pixels.
enum { SQUARE_CELLS = 4, WIDEST_LANES = 16 };

typedef struct {
    int columns; // a multiple of WIDEST_LANES
    int channels;
    // The cells' mean differences in the last rows, by channel. Zeros follow the last column.
    float *cells[SQUARE_CELLS][4];
    // For the square that starts in each column: its best score so far, and the row of that.
    float *scores, *rows;
} SquareBand;

// Scores the squares that the band's cells make, whose top is this row.
typedef void SquareKernel(const SquareBand *band, int row);
