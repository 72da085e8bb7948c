// Draws a chart's data inside its axes.
#pragma once

#include "draw/chart.h"

void chart_draw_lines(cairo_t *cr, const Chart *chart, const Axes *axes, double time);
void chart_draw_bars(cairo_t *cr, const Chart *chart, const Axes *axes, double time);
