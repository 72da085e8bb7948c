// Region score: a multi-scale search for the worst local difference, which tells one wrong body
// from Monte Carlo noise.
//
// Noise changes sign from pixel to pixel and a defect does not, so each square window of 4, 8 ...
// 128 pixels is scored by the magnitude of its mean signed difference, less that mean's standard
// error. Noise in a mean falls with the window's side, so scores are multiplied by side / 4 to
// share one scale.
//
// A denoiser leaves blotches that no single window can tell from a defect. But blotches are many
// and a defect is isolated, so a noise floor, taken from the worst windows elsewhere, is
// subtracted. It is capped, or else many defects would mask each other.
#pragma once

#include "tools/compare/metrics/metrics.h"

typedef struct {
    double score; // 0 if nothing stands out from the noise, and then `rect` is empty
    PixelRect rect;
} WorstRegion;

// For normalised images.
WorstRegion region_find_worst(const Image images[2], Isa isa);

// The rest is for the kernel. A window is 4 by 4 cells, and a cell has 1, 4, 16... pixels.
enum { WINDOW_CELLS = 4, MAX_LANES = 16 };

typedef struct {
    int columns; // a multiple of MAX_LANES
    int channels;
    // The cells' mean differences in the last rows, by channel. Zeros follow the last column.
    float *cells[WINDOW_CELLS][4];
    // For the window that starts in each column: its highest score so far, and that score's row.
    float *scores, *rows;
} WindowRows;

// Scores the windows in the buffered rows, whose top is `row`.
typedef void WindowKernel(const WindowRows *buffer, int row);
