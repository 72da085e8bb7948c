// RGB to limited-range BT.709 yuv420p. In the only mode that gives the same bytes on every
// processor, libswscale takes several times as long, and a third as long as x264 itself.
#pragma once

#include "core/model/image.h"

// The image is 8-bit RGB. Each colour sample is the mean of a square of four pixels.
void yuv_from_rgb(const Image *image, uint8_t *const planes[3], const int strides[3]);
