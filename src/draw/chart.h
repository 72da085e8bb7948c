// A line plot, drawn into any rectangle.
#pragma once

#include "draw/axes.h"
#include "draw/legend.h"

typedef struct {
    LineStyle stroke;
    Points points; // by increasing x; a y of NaN is a gap
} ChartLine;

typedef struct {
    bool is_given;
    double low, high;
} Limits;

// A zeroed Chart is empty. Drawing only reads it, so threads may share one.
typedef struct {
    const char *x_name, *y_name;
    ARRAY(ChartLine) lines;
    Legend legend;
    Limits x, y;     // override the data's range
    double min_span; // of y; below it, changes are round-off and are not magnified
    Arena texts;
} Chart;

typedef struct {
    double font_size;
    Vec3 foreground;
    double until; // lines stop at this x, with a dot, on the same axes; INFINITY draws them whole
    // For charts in a column.
    bool hides_x, hides_legend;
    Margins min_margins;
} ChartStyle;

static inline ChartStyle chart_style(double font_size) {
    return (ChartStyle){font_size, FOREGROUND_COLOR, INFINITY};
}

// The margins that the legend and the text need.
Margins chart_margins(const Chart *chart, Rect rect, ChartStyle style);

// It paints no background, and stays inside the rectangle.
void chart_draw(cairo_t *cr, const Chart *chart, Rect rect, ChartStyle style);

// Linear interpolation, with the later value at a discontinuity. NaN outside them.
double points_value_at(const Points *points, double x);

void chart_free(Chart *chart);
