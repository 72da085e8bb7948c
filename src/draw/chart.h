// A line plot or a histogram, drawn into any rectangle.
#pragma once

#include "core/base/progress.h"
#include "draw/axes.h"
#include "draw/legend.h"

typedef ARRAY(double) Numbers;

typedef struct {
    LineStyle stroke;
    Points points; // by increasing x; a y of NaN is a gap
} ChartLine;

// A histogram's bars at each of one or more times.
typedef struct {
    LineStyle stroke;
    Numbers times;   // of the run; increasing
    Numbers heights; // a row for each time, with a number for each bin
} ChartBars;

typedef struct {
    bool is_given;
    double low, high;
} Limits;

// A zeroed Chart is empty. Drawing only reads it, so threads may share one.
typedef struct {
    const char *x_name, *y_name;
    ARRAY(ChartLine) lines;
    ARRAY(ChartBars) bars;
    Numbers edges;         // of the bars' bins
    StringList categories; // if there are any, they name the bins, whose edges are 0, 1, 2...
    Legend legend;
    Limits x, y; // override the data's range; bars need both
    AxisScale x_scale, y_scale;
    double min_span;         // of y; below it, changes are round-off and are not magnified
    double x_origin, x_rate; // the lines reach x_origin + x_rate * the run's time
    StringList warnings;     // of values that cannot be shown
    Arena texts;
} Chart;

typedef struct {
    double font_size;
    Vec3 foreground;
    // Of the run. Lines stop there, with a dot, on the same axes; INFINITY draws them whole.
    double time;
    // For charts in a column.
    bool hides_x, hides_legend;
    Margins min_margins;
} ChartView;

static inline ChartView chart_view(double font_size) {
    return (ChartView){font_size, FOREGROUND_COLOR, INFINITY};
}

// The margins that the legend and the text need.
Margins chart_margins(const Chart *chart, Rect rect, ChartView view);

// It paints no background, and stays inside the rectangle.
void chart_draw(cairo_t *cr, const Chart *chart, Rect rect, ChartView view);

// As it stands at a time of the run.
static inline void chart_draw_at(cairo_t *cr, const Chart *chart, Rect rect, double font_size,
                                 Vec3 foreground, double time) {
    chart_draw(cr, chart, rect, (ChartView){font_size, foreground, time});
}

// Like sprintf. The chart owns the result.
#define chart_format(chart, ...) text_format_in_arena(&(chart)->texts, __VA_ARGS__)

// Removes the points that its logarithmic axes cannot show, with a warning. Fails if none is left.
bool chart_drop_nonpositive(Chart *chart, Error *error);

// `name` is the run's.
void chart_warn(const Chart *chart, const char *name, const Progress *progress);

// Linear interpolation, with the later value at a discontinuity. NaN outside them.
double points_value_at(const Points *points, double x);

void chart_free(Chart *chart);
