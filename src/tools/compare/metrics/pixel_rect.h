// Integer rectangles of an image.
#pragma once

#include "core/base/memory.h"

// In pixels, from the top left corner.
typedef struct {
    int x, y, width, height;
} PixelRect;

typedef ARRAY(PixelRect) PixelRects;

static inline int pixel_clamp(int x, int low, int high) {
    return x < low ? low : x > high ? high : x;
}

// All zero if they do not overlap.
static inline PixelRect pixel_rect_intersect(PixelRect rect, PixelRect bounds) {
    int right = bounds.x + bounds.width, bottom = bounds.y + bounds.height;
    int x = pixel_clamp(rect.x, bounds.x, right), y = pixel_clamp(rect.y, bounds.y, bottom);
    PixelRect part = {x, y, pixel_clamp(rect.x + rect.width, x, right) - x,
                      pixel_clamp(rect.y + rect.height, y, bottom) - y};
    return part.width && part.height ? part : (PixelRect){0};
}
