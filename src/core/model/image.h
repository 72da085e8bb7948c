// An 8-bit or 16-bit image: sRGB, top row first, with no padding. Alpha is not premultiplied.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

// A zeroed Image is empty; release it with free(image.pixels.items).
typedef struct {
    int width, height;
    int channels;  // 3 for RGB, 4 for RGBA
    bool is_16bit; // each value is a uint16_t, in the processor's byte order, rather than a byte
    Bytes pixels;
} Image;

// The rows from `top` up to, but not including, `bottom`; empty if bottom <= top.
typedef struct {
    int top, bottom;
} RowSpan;

static inline size_t image_row_bytes(const Image *image) {
    return (size_t)image->width * (size_t)image->channels * (image->is_16bit ? 2 : 1);
}

static inline uint8_t *image_row(const Image *image, int y) {
    return image->pixels.items + (size_t)y * image_row_bytes(image);
}

// `index` is pixel * channels + channel.
static inline unsigned image_value(const Image *image, size_t index) {
    if (!image->is_16bit)
        return image->pixels.items[index];
    uint16_t value;
    memcpy(&value, image->pixels.items + sizeof value * index, sizeof value);
    return value;
}

static inline void image_set_value(Image *image, size_t index, unsigned value) {
    if (image->is_16bit)
        memcpy(image->pixels.items + sizeof(uint16_t) * index, &(uint16_t){(uint16_t)value},
               sizeof(uint16_t));
    else
        image->pixels.items[index] = (uint8_t)value;
}

// Keeps `is_16bit`, and its memory where it can. The pixels are not initialised.
static inline void image_reshape(Image *image, int width, int height, int channels) {
    image->width = width;
    image->height = height;
    image->channels = channels;
    ARRAY_RESIZE(image->pixels, image_row_bytes(image) * (size_t)height);
}

// Makes `flat` the same picture in 8-bit RGB, composited on white.
void image_flatten(const Image *image, Image *flat);

void image_copy(Image *to, const Image *from);
