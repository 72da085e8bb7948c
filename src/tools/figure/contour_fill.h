// Filled contour plot of a signed distance field, blue inside and orange outside, and its colour
// bar.
#pragma once

#include "draw/chart.h"
#include "draw/contour.h"

// Band k covers values from k * step to (k + 1) * step.
typedef struct {
    double step;
    int first, end;
} ContourBands;

// Round contour levels for values in that range.
ContourBands contour_fill_bands(double low, double high);

// Line width of the zero contour, ems.
#define ZERO_CONTOUR_WIDTH 0.13

// Adds an isoline's loops to the path. The grid's corner samples map to the area's corners, and
// loops that leave it are closed `overshoot` outside.
void contour_fill_trace(cairo_t *cr, const ScalarGrid *grid, double level, Rect area,
                        double overshoot);

// The caller draws the zero contour, since the union's field has none between touching bodies.
void contour_fill_draw(cairo_t *cr, ContourBands bands, const ScalarGrid *grid, Rect area,
                       double font_size);

// Draws the colour bar, with tick labels in multiples of `unit` and its name on the right. Returns
// its width. With a NULL `cr` it only measures.
double contour_fill_draw_bar(cairo_t *cr, ContourBands bands, const char *name, double unit,
                             Rect bounds, double font_size);
