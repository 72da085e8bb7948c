// Colour quantisation: one palette for a whole GIF, chosen by libimagequant.
#pragma once

#include "core/base/error.h"
#include "core/model/image.h"

enum { MAX_PALETTE_COLORS = 255 }; // a GIF's last entry is kept for transparency

// Colours here are sRGB, as 0xrrggbb.
typedef struct {
    int count;
    uint32_t colors[MAX_PALETTE_COLORS];
} Palette;

static inline uint32_t palette_pack_color(uint8_t red, uint8_t green, uint8_t blue) {
    return (uint32_t)red << 16 | (uint32_t)green << 8 | blue;
}

static inline uint8_t palette_color_channel(uint32_t color, int channel) {
    return (uint8_t)(color >> (16 - 8 * channel));
}

// How many pixels have each colour. A zeroed one is empty.
typedef struct {
    uint32_t *counts;
} ColorHistogram;

// The image is 8-bit RGB.
void palette_histogram_add(ColorHistogram *histogram, const Image *image);
void palette_histogram_free(ColorHistogram *histogram);

// If the histogram has few enough colours, the palette is exactly those.
bool palette_choose(const ColorHistogram *histogram, Palette *palette, Error *error);
