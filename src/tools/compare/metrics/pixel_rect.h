// Integer rectangles of an image.
#pragma once

#include "core/base/memory.h"

// In pixels, from the top left corner.
typedef struct {
    int x, y, width, height;
} Area;

typedef ARRAY(Area) Areas;

static inline int pixel_clamp(int x, int low, int high) {
    return x < low ? low : x > high ? high : x;
}

// All zero if they do not overlap.
static inline Area pixel_rect_intersect(Area rect, Area bounds) {
    int right = bounds.x + bounds.width, bottom = bounds.y + bounds.height;
    int x = pixel_clamp(rect.x, bounds.x, right), y = pixel_clamp(rect.y, bounds.y, bottom);
    Area part = {x, y, pixel_clamp(rect.x + rect.width, x, right) - x,
                 pixel_clamp(rect.y + rect.height, y, bottom) - y};
    return part.width && part.height ? part : (Area){0};
}
