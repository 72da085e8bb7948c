// Pictures made by formula, for comparing.
#pragma once

#include "core/math/random.h"
#include "tools/compare/metrics/metrics.h"

// The caller frees each one's pixels.

// 64 by 48: red rises across, green rises down, and blue is a checkerboard.
Image sample_ramps(void);
Image sample_flat(int width, int height, int level);
Image sample_noise(int width, int height, int channels, Random *random);
Image sample_copy(const Image *image);

// Adds to the colours of an 8-bit picture, within their range.
void sample_brighten(Image *image, PixelRect area, int levels);

// Takes the pixels.
void sample_save(const char *path, Image image);
