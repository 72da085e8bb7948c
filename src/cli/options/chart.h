// The flags for the axes of a plot or a histogram, whether it is a figure or an inset.
#pragma once

#include "core/base/text.h"
#include "core/model/chart_style.h"

typedef struct {
    const char *log; // one of LOG_AXES_NAMES, or NULL
    StringList x_labels, y_labels;
    bool has_range;
    double min, max;
    int bins;
    bool density, panel;
} ChartFlags;

// Adds the assignments to overlay.chart that they stand for.
void chart_flags_add_sets(const ChartFlags *flags, TextList *sets);
