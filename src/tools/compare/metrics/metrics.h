// Image difference metrics: region score, differing pixels, maximum error, PSNR, SSIM and FLIP.
#pragma once

#include "core/base/cpu.h"
#include "core/model/image.h"
#include "tools/compare/metrics/pixel_rect.h"

#include <math.h>

typedef enum {
    METRIC_REGION,
    METRIC_PIXELS,
    METRIC_MAX_ERROR,
    METRIC_PSNR, // infinite for identical images
    METRIC_SSIM,
    METRIC_FLIP,
    METRIC_COUNT
} Metric;

typedef struct {
    double values[METRIC_COUNT];
    size_t counted;  // pixels that were not ignored
    PixelRect worst; // empty for identical images
} Metrics;

static inline bool metrics_differ(const Metrics *metrics) {
    return metrics->values[METRIC_PIXELS] > 0;
}

// The metrics of an image of this size against itself.
Metrics metrics_of_equals(int width, int height, const PixelRects *ignored);

// The images must be the same size, and are modified by normalize_images. If `flip_map` is not
// NULL, it gets a byte for each pixel, in which 255 is a FLIP error of 1.
Metrics metrics_measure(Image images[2], const PixelRects *ignored, Cpu cpu, Bytes *flip_map);
