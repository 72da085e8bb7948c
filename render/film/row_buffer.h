// Ring buffers of planar rows for the denoiser. It works down the image a strip at a time, and
// keeps only the rows that it still needs, so memory grows with the image's width alone.
#pragma once

#include "render/base/aligned_array.h"

// Zero padding on each side of a row, in floats: at least the widest filter step.
enum { ROW_MARGIN = 32 };

// Row y shares its memory with row y + `rows`. A zeroed RowBuffer is empty.
typedef struct {
    ALIGNED_ARRAY(float) values;
    size_t rows, planes, pitch;
    int width;
} RowBuffer;

static inline float *row_buffer_row(const RowBuffer *buffer, int y) {
    return buffer->values.items + (size_t)y % buffer->rows * buffer->planes * buffer->pitch +
           ROW_MARGIN;
}

// Demodulated radiance (divided by albedo) at a pixel's main surface, in three signals that are
// filtered separately since their noise and sharpness differ. The direct one is from the analytic
// lights.
typedef enum { SIGNAL_DIRECT, SIGNAL_INDIRECT, SIGNAL_SPECULAR, SIGNALS } Signal;

// A frame with lit layers has two more, for the light on those; see path_layers.h.
enum { SIGNAL_LAYER_DIRECT = SIGNALS, SIGNAL_LAYER_INDIRECT, LAYERED_SIGNALS };

// Beyond this, squares would overflow.
#define MAX_SIGNAL 1e12f

// A signal's planes are red, green, blue and variance: as traced, the sum of the samples' squared
// deviations; after pass 0, the variance of the mean.
enum { VARIANCE_PLANE = 3, PLANES_PER_SIGNAL };

// A pixel's main surface is the one that its first sample hit. The two diffuse signals belong to
// the surface that shows in or behind any mirrors and glass, and the specular one to the first.
// The lit layers before it count as one more.
typedef enum {
    SURFACE_DIFFUSE,
    SURFACE_SPECULAR,
    GUIDE_SURFACES,
    SURFACE_LAYERS = GUIDE_SURFACES
} GuideSurface;

static inline GuideSurface signal_surface(int signal) {
    return signal >= SIGNALS           ? SURFACE_LAYERS
           : signal == SIGNAL_SPECULAR ? SURFACE_SPECULAR
                                       : SURFACE_DIFFUSE;
}

// A surface that is blurred over more pixels than this is a streak, which all of a pixel's samples
// may miss.
#define STREAK_BLUR 24.f

// Guide features, for edge stopping and for remodulation. Vectors take three planes.
enum {
    // These come once for each GuideSurface; see surface_plane.
    GUIDE_KEY,
    GUIDE_COUNT,     // of its samples
    GUIDE_THRESHOLD, // a signal's variance is too small to show below this
    GUIDE_NORMAL,
    PLANES_PER_SURFACE = GUIDE_NORMAL + 3,
    // These are of the first sample.
    GUIDE_POINT = GUIDE_SURFACES * PLANES_PER_SURFACE,
    GUIDE_FOOTPRINT = GUIDE_POINT + 3, // of the pixel there, m
    GUIDE_ALPHA,                       // roughness of its specular lobe
    GUIDE_BLUR,
    // These are means over all the samples.
    GUIDE_EMISSION,
    GUIDE_DIFFUSE = GUIDE_EMISSION + 3,
    GUIDE_SPECULAR = GUIDE_DIFFUSE + 3,
    GUIDE_COLOR = GUIDE_SPECULAR + 3, // the direct part, until remodulation makes it the whole
    GUIDE_COVERAGE = GUIDE_COLOR + 3,
    GUIDE_INDIRECT,                   // the rest, unfiltered
    GUIDE_NOISE = GUIDE_INDIRECT + 3, // its variance
    GUIDE_DIRECT_NOISE,               // the mean variance of the direct signal nearby
    GUIDE_SPREAD,                     // the variance of the samples' direct parts
    GUIDE_SAMPLES,
    GUIDE_MIXED,  // 1 if the samples saw different surfaces or colours; 2 if one is a streak
    GUIDE_RELIEF, // the main surface's relief_factor, if any material has relief
    GUIDE_PLANES,
    // Only with lit layers.
    GUIDE_LAYER_SURFACE = GUIDE_PLANES,
    GUIDE_LAYER_ALBEDO = GUIDE_LAYER_SURFACE + PLANES_PER_SURFACE,
    LAYERED_GUIDE_PLANES = GUIDE_LAYER_ALBEDO + 3,
};

static inline int surface_plane(GuideSurface surface, int plane) {
    return (surface == SURFACE_LAYERS ? GUIDE_LAYER_SURFACE : (int)surface * PLANES_PER_SURFACE) +
           plane;
}

// A key is an integer surface id: a body and its face, plus KEY_DIFFUSE if it has a diffuse lobe.
// Bodies too small to cover a few pixels all share one.
enum {
    KEY_SKY = 0,
    KEY_DIFFUSE = 1,
    KEY_NOT_DRAWN = 2, // the pixel is copied from anchors
    KEY_FACE_STRIDE = 2,
    KEY_LAYERS = 4, // any lit layers
    KEY_SUBPIXEL = 8,
    KEY_FIRST_BODY = 16,
    KEY_BODY_STRIDE = 8,
    KEY_PREFILTERED = 1 << 30 // contrast in its texture is no edge
};
