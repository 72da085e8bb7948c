// Pixel access and alpha compositing (Porter-Duff over), for an image of any depth and channels.
#pragma once

#include "core/model/image.h"

// Premultiplied sRGB, then alpha, each from 0 to 1.
typedef struct {
    float values[4];
} FloatRgba;

static inline FloatRgba pixel_load(const Image *image, size_t pixel) {
    float step = image->is_16bit ? 1.f / UINT16_MAX : 1.f / UINT8_MAX;
    size_t first = pixel * (size_t)image->channels;
    float alpha = image->channels == 4 ? (float)image_value(image, first + 3) * step : 1;
    FloatRgba color = {.values[3] = alpha};
    for (size_t k = 0; k < 3; k++)
        color.values[k] = (float)image_value(image, first + k) * step * alpha;
    return color;
}

static inline void pixel_store(Image *image, size_t pixel, FloatRgba color) {
    float max_value = image->is_16bit ? UINT16_MAX : UINT8_MAX, alpha = color.values[3];
    for (size_t k = 0; k < (size_t)image->channels; k++) {
        float fraction = k == 3 ? alpha : alpha > 0 ? color.values[k] / alpha : 0;
        image_set_value(image, pixel * (size_t)image->channels + k,
                        (unsigned)((fraction < 1 ? fraction : 1) * max_value + 0.5f));
    }
}

static inline FloatRgba pixel_over(FloatRgba top, FloatRgba bottom) {
    float transparency = 1 - top.values[3];
    for (size_t k = 0; k < 4; k++)
        top.values[k] += transparency * bottom.values[k];
    return top;
}

static inline FloatRgba pixel_lerp(FloatRgba from, FloatRgba to, float fraction) {
    for (size_t k = 0; k < 4; k++)
        from.values[k] += fraction * (to.values[k] - from.values[k]);
    return from;
}
