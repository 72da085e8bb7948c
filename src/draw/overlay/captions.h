// Screen-space overlays: title, timestamp, axis triad, scale bar, colour key and inset plot.
#pragma once

#include "core/model/layout.h"
#include "core/model/run_units.h"
#include "draw/axis_unit.h"
#include "draw/chart.h"
#include "draw/overlay/color_key.h"
#include "render/scene/camera_view.h"

// What stays the same through a film. A zeroed one is empty.
typedef struct {
    const Scene *scene;
    Theme theme;
    RunUnits units;
    ShownUnits shown_units;
    double first, last; // of the times
    double time_step;   // the timestamp's resolution
    double arrow_time;  // s
    ColorKey key;
    Chart inset;
} Captions;

enum { CAPTION_LABEL_BYTES = 128 };

// The timestamp for a time of the run.
void captions_format_time(const Captions *captions, double time, char label[CAPTION_LABEL_BYTES]);

// In pixel coordinates.
void captions_draw(cairo_t *cr, const Captions *captions, const View *view, double time);
