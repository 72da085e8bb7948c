// Measurements of rendered images, to compare with closed forms. All are of the linear green
// channel.
#pragma once

#include "tests/support/drawing.h"

// For a scene that should look even, drawn with enough samples. Its mean must be within four
// standard errors of the expected light, besides `precision`, which is a fraction of that. The
// noise is judged from the pixels, and must itself be under 0.5%. Takes the JSON.
#define assert_shows(json, expected, precision)                                                    \
    assert_shows_at(__FILE__, __LINE__, json, expected, precision)
void assert_shows_at(const char *file, int line, char *json, double expected, double precision);

// Sixteen bits of sRGB and a few roundings of floats.
#define PIXEL_PRECISION 2e-4

// Of a patch of light on black, in pixels. The centroid is from the image's centre, with y upward.
typedef struct {
    double total, x, y, x_variance, y_variance;
} ImageMoments;

// Frees the image.
ImageMoments image_moments(Image image);

// Over all pixels.
typedef struct {
    double min, max;
} LightRange;

LightRange light_range(const Image *image);
