// A signed distance as filled contours, blue inside and orange outside, and their colour bar.
#pragma once

#include "draw/chart.h"
#include "draw/contour.h"

// Band k lies from k steps to k + 1.
typedef struct {
    double step;
    int first, end;
} Bands;

// For values over that range.
Bands bands_choose(double low, double high);

// In ems.
#define SURFACE_WIDTH 0.13

// Adds a level's loops to the path. The relief's corner samples lie on the area's corners, and
// loops that leave it are closed `spill` outside.
void relief_trace(cairo_t *cr, const Relief *relief, double level, Rect area, double spill);

// The surface is left to the caller, since bodies that touch have no contour between them.
void bands_draw(cairo_t *cr, Bands bands, const Relief *relief, Rect area, double font_size);

// With its numbers, in multiples of `unit`, and its name to the right. With no context it only
// measures. Returns its width.
double bands_draw_bar(cairo_t *cr, Bands bands, const char *name, double unit, Rect room,
                      double font_size);
