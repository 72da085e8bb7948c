// RGB to limited-range BT.709 yuv420p. A 1080p frame takes 0.4 ms here, and 3.4 ms in libswscale in
// its bit-exact mode.
#pragma once

#include "core/base/cpu.h"
#include "core/model/image.h"

// Two rows of pixels, and their one row of chroma.
typedef struct {
    const uint8_t *rgb[2];
    uint8_t *luma[2], *cb, *cr;
} YuvRows;

typedef void YuvKernel(YuvRows rows, size_t width);

// Converts at least those rows of an 8-bit RGB image. Each chroma sample is the mean of a 2x2
// block; an odd last row or column is paired with itself.
void yuv_from_rgb(Isa isa, const Image *image, RowSpan rows, uint8_t *const planes[3],
                  const int strides[3]);
