// A clear sheet of a picture's size, to draw on and then lay over it.
#pragma once

#include "draw/pen.h"

// A zeroed Layer is ready. It keeps its memory from picture to picture; free `pixels.items`.
typedef struct {
    cairo_t *cr;
    Image *image;
    ARRAY(uint32_t) pixels; // all zero while it is closed
} Layer;

void layer_open(Layer *layer, Image *image);

// Takes the picture, and what has been drawn so far, back to clear or to white. That fades in over
// `feather` pixels inside the rectangle's edges.
void layer_rub_out(Layer *layer, Rect rect, double feather);

// Closes it. Pixels that nothing was drawn on keep their values, all 16 bits of them.
bool layer_lay(Layer *layer, Error *error);
