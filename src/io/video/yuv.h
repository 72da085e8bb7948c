// RGB to limited-range BT.709 yuv420p. A 1080p frame takes 1.1 ms here, and 3.4 ms in libswscale in
// its bit-exact mode.
#pragma once

#include "core/model/image.h"

// The image is 8-bit RGB. Each chroma sample is the mean of a 2x2 block.
void yuv_from_rgb(const Image *image, uint8_t *const planes[3], const int strides[3]);
