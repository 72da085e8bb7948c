// Reading, mixing and writing an image's pixels, whatever its depth and channels.
#pragma once

#include "core/model/image.h"

// sRGB times alpha, and then alpha, each from 0 to 1.
typedef struct {
    float values[4];
} Paint;

static inline Paint paint_at(const Image *image, size_t pixel) {
    float step = image->deep ? 1.f / UINT16_MAX : 1.f / UINT8_MAX;
    size_t first = pixel * (size_t)image->channels;
    float alpha = image->channels == 4 ? (float)image_value(image, first + 3) * step : 1;
    Paint paint = {.values[3] = alpha};
    for (size_t k = 0; k < 3; k++)
        paint.values[k] = (float)image_value(image, first + k) * step * alpha;
    return paint;
}

static inline void paint_put(Image *image, size_t pixel, Paint paint) {
    float full = image->deep ? UINT16_MAX : UINT8_MAX, alpha = paint.values[3];
    for (size_t k = 0; k < (size_t)image->channels; k++) {
        float share = k == 3 ? alpha : alpha > 0 ? paint.values[k] / alpha : 0;
        image_set_value(image, pixel * (size_t)image->channels + k,
                        (unsigned)((share < 1 ? share : 1) * full + 0.5f));
    }
}

static inline Paint paint_over(Paint top, Paint bottom) {
    float clear = 1 - top.values[3];
    for (size_t k = 0; k < 4; k++)
        top.values[k] += clear * bottom.values[k];
    return top;
}

static inline Paint paint_mix(Paint from, Paint to, float share) {
    for (size_t k = 0; k < 4; k++)
        from.values[k] += share * (to.values[k] - from.values[k]);
    return from;
}

void image_copy(Image *to, const Image *from);

// Lays it on white, and drops its alpha.
void image_whiten(Image *image);

// Gives the clear pixels beside a shape that shape's colour. A viewer that scales colour and alpha
// apart would otherwise draw a dark fringe there.
void image_bleed(Image *image);
