// How far one picture is from another. docs/image-tests.md defines each measure.
#pragma once

#include "core/base/cpu.h"
#include "core/model/image.h"

#include <math.h>

// In pixels, from the top left corner.
typedef struct {
    int x, y, width, height;
} Area;

typedef ARRAY(Area) Areas;

typedef enum {
    MEASURE_REGION,
    MEASURE_PIXELS,
    MEASURE_ERROR,
    MEASURE_PSNR, // infinite for identical pictures
    MEASURE_SSIM,
    MEASURE_FLIP,
    MEASURES
} Measure;

typedef struct {
    double values[MEASURES];
    size_t counted; // pixels that were not ignored
    Area worst;     // empty for identical pictures
} Metrics;

static inline bool metrics_differ(const Metrics *metrics) {
    return metrics->values[MEASURE_PIXELS] > 0;
}

// What a picture of this size scores against itself.
Metrics metrics_of_equals(int width, int height, const Areas *ignored);

// The two must have one size, and are changed as by align_pictures. If `flip_map` is not NULL, it
// gets a byte for each pixel, in which 255 is a FLIP error of 1.
Metrics metrics_measure(Image pictures[2], const Areas *ignored, Cpu cpu, Bytes *flip_map);
