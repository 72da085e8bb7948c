// A plot's legend, laid out in rows outside the data area.
#pragma once

#include "draw/text.h"

typedef struct {
    Vec3 color;
    Dash dash;
    double width; // of the line, in ems; 0 for none
    double dot;   // the radius of a marker at each point, in ems; 0 for none
    bool is_hollow;
} LineStyle;

#define LINE_WIDTH 0.14

typedef struct {
    const char *label;
    LineStyle stroke;
    bool starts_row;
} LegendEntry;

typedef ARRAY(LegendEntry) Legend;

void line_style_draw_marker(cairo_t *cr, LineStyle stroke, Point at, double font_size);

// Fills rows from the top of the box, and returns their height. With no context, it only measures.
double legend_draw(cairo_t *cr, const Legend *legend, Rect box, double font_size, Vec3 foreground);
