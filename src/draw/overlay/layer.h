// A transparent cairo surface that is drawn on and then alpha-composited over an image.
#pragma once

#include "draw/pen.h"

// A zeroed Layer is ready. It keeps its memory from image to image; free `pixels.items`.
typedef struct {
    cairo_t *cr;
    Image *image;
    double scale;           // pixels for each unit of what is drawn
    ARRAY(uint32_t) pixels; // all zero while it is closed
} Layer;

void layer_open(Layer *layer, Image *image);

// For drawing what was laid out for a larger image.
void layer_scale(Layer *layer, double scale);

// Erases the image, and what has been drawn so far, to transparent or white. The effect fades in
// over `feather` pixels inside the rectangle's edges.
void layer_erase(Layer *layer, Rect rect, double feather);

// Composites and closes it. Pixels that nothing was drawn on keep their values, all 16 bits of
// them.
bool layer_composite(Layer *layer, Error *error);
