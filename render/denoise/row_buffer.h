// Rows of floats for the denoiser. It works down the picture a strip at a time, and keeps only the
// rows that it still needs, so memory follows the picture's width alone.
#pragma once

#include "render/aligned_array.h"

// Path mode traces a tile at a time.
enum { TILE_WIDTH = 32, TILE_HEIGHT = 16 };

// Floats of zero on each side of a row, as many as the widest filter reaches.
enum { BAND_MARGIN = 16 };

// Row y shares its memory with row y + `rows`. A zeroed Band is empty.
typedef struct {
    RECORDS(float) values;
    size_t rows, planes, pitch;
    int width;
} Band;

static inline float *band_row(const Band *band, int y) {
    return band->values.items + (size_t)y % band->rows * band->planes * band->pitch + BAND_MARGIN;
}

// The light that a pixel's main surface gets, in three kinds that are smoothed apart since their
// noise and their sharpness differ. Each is divided by the surface's albedo. The direct one is
// what comes straight from the lamps.
typedef enum { SIGNAL_DIRECT, SIGNAL_INDIRECT, SIGNAL_GLOSS, SIGNALS } Signal;

// Beyond this, squares would overflow.
#define MAX_SIGNAL 1e12f

// A signal's planes are red, green, blue and then its noise: as traced, the samples' squared
// deviations, summed; after that, the variance of the mean.
enum { NOISE_PLANE = 3, PLANES_A_SIGNAL };

// What guides the smoothing, and turns the result back into a picture. Vectors take three planes.
enum {
    // These are of the main surface, which is the one that the pixel's first sample hit.
    GUIDE_KEY,
    GUIDE_COUNT, // of its samples
    GUIDE_NORMAL,
    GUIDE_POINT = GUIDE_NORMAL + 3,
    GUIDE_WIDTH = GUIDE_POINT + 3, // of the pixel there, m
    GUIDE_ALPHA,                   // how rough its gloss is
    GUIDE_FAINT_MATTE,             // a signal's noise is too faint to show below this
    GUIDE_FAINT_GLOSS,
    GUIDE_SMEAR,
    // These are means over all the samples.
    GUIDE_GLOW,
    GUIDE_MATTE = GUIDE_GLOW + 3,
    GUIDE_GLOSS = GUIDE_MATTE + 3,
    GUIDE_RAW = GUIDE_GLOSS + 3,
    GUIDE_COVERAGE = GUIDE_RAW + 3,
    GUIDE_MIXED, // 1 if the samples saw different surfaces or colours
    GUIDE_PLANES,
};

// A key is an integer that tells surfaces apart: a body and its face, plus KEY_MATTE if it has a
// matte lobe. Bodies too small to hold a few pixels all count as one.
enum {
    KEY_SKY = 0,
    KEY_MATTE = 1,
    KEY_A_FACE = 2,
    KEY_CROWD = 8,
    KEY_FIRST_BODY = 16,
    KEY_A_BODY = 8
};
