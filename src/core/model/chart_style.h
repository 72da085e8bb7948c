// The user's choices for the axes of a plot or a histogram.
#pragma once

#include "core/model/overlay.h"

typedef enum { LOG_NONE, LOG_X, LOG_Y, LOG_XY } LogAxes;

enum { MAX_BINS = 1000 };

typedef struct ChartStyle {
    LogAxes log;
    const char *x_label, *y_label; // whole axis titles, with any unit; NULL if unset
    double min, max;               // of the quantity, in the run's units; NaN if unset
    int bins;                      // 0 to choose them
    bool density;                  // a histogram's bars have a total area of 1
    bool panel;                    // it stands beside the picture, at its full height
} ChartStyle;

#define CHART_STYLE_DEFAULT ((ChartStyle){.min = NAN, .max = NAN})

static inline bool overlay_has_chart(const Overlay *overlay) {
    return overlay->inset || overlay->histogram;
}

static inline ChartStyle overlay_chart_style(const Overlay *overlay) {
    return overlay->chart ? *overlay->chart : CHART_STYLE_DEFAULT;
}
