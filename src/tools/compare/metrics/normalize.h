// Brings two images to a common pixel format and masks their ignored rectangles, so that only
// visible differences remain.
#pragma once

#include "tools/compare/metrics/metrics.h"

// Afterwards they have the lower of their bit depths, alpha only if either has transparency, black
// where alpha is 0, and opaque grey in the ignored rectangles.
void normalize_images(Image images[2], const PixelRects *ignored);

// Reads part of a row into one array per channel, from 0 to 255, with premultiplied alpha.
// Coordinates are clamped to the edge.
void normalize_read_row(const Image *image, int y, int first, int count, float *const channels[4]);
