// What is drawn over a picture, as a scene describes it.
#pragma once

#include "core/model/optional.h"

// A zeroed Overlay draws nothing.
typedef struct {
    const char *title;
    bool time, scale_bar, axes, bounds, arrows, contacts, trails;
    Switch color_bar;
    double arrow_time, trail_time; // s; 0 if unset
    NumberOrName body;             // whose arrows and trails are drawn
    const char *inset;             // a quantity
    NumberOrName inset_body;
    const char *histogram;          // a quantity
    const struct ChartStyle *chart; // of the inset or the histogram
    const char *color_label;
    double text_scale;
} Overlay;
