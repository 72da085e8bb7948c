// Ordered (Bayer) dithering between the two palette entries that best mix to each colour.
//
// A pixel's index depends only on its colour and position, so static regions do not flicker and
// palette colours stay flat. A 640x360 frame takes 0.7 ms; libimagequant's error diffusion takes 20
// ms, and changes some static pixels. FFmpeg's Bayer dither gave 35 dB where this gave 51 dB.
#pragma once

#include "core/math/vec3.h"
#include "io/video/palette.h"

typedef struct {
    Palette palette;
    Vec3 points[MAX_PALETTE_COLORS]; // of its colours, in a space where distance is error
    struct DitherPair *cache;        // direct-mapped, by colour
} Dither;

void dither_init(Dither *dither, const Palette *palette);

// Maps row y's RGB bytes to palette indices.
void dither_row(Dither *dither, const uint8_t *pixels, int width, int y, uint8_t *indices);

void dither_free(Dither *dither);
