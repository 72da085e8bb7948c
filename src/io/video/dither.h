// Ordered dithering: each colour becomes a fine pattern of the two entries that mix to it best.
//
// A pixel's entry depends only on its colour and its place, so what is still stays still, and a
// colour that is in the palette stays flat.
#pragma once

#include "core/math/vec3.h"
#include "io/video/palette.h"

typedef struct {
    Palette palette;
    Vec3 positions[MAX_PALETTE_COLORS]; // of its colours, in a space where distance is error
    struct Mix *mixes;                  // those worked out lately
} Dither;

void dither_begin(Dither *dither, const Palette *palette);

// From row y's RGB bytes to one entry of the palette for each pixel.
void dither_row(Dither *dither, const uint8_t *pixels, int width, int y, uint8_t *entries);

void dither_free(Dither *dither);
