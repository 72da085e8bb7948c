// The options of `topple figure`. A zeroed member means the default.
#pragma once

#include "animation/timeline.h"
#include "core/model/chart_style.h"
#include "draw/chart.h"
#include "run/context.h"
#include "run/run.h"

typedef enum {
    FIGURE_STRIP,
    FIGURE_STROBE,
    FIGURE_PLOT,
    FIGURE_HISTOGRAM,
    FIGURE_SDF,
    FIGURE_KINDS
} FigureKind;

// Indexed by FigureKind, and ended by NULL.
extern const char *const FIGURE_KIND_NAMES[];

typedef struct {
    double amount; // points, or pixels
    bool in_pixels;
} Length;

typedef struct {
    bool is_given;
    int axis;      // the plane's normal
    double offset; // along that axis; NaN to choose it automatically
} SliceSpec;

typedef struct {
    FigureKind kind;
    StringList inputs, variations, labels;
    const char *title;
    Length width, height;
    double dpi, font_size;
    StringList times, quantities,
        bodies; // --at, --quantity, --body; the first two may hold commas
    FrameRange frames;
    int count, per_row;
    Limits time, range;
    ChartStyle chart; // but for its labels and its range
    StringList x_labels, y_labels;
    SliceSpec slice;
    bool trajectories, no_samples;
    Hash options_hash; // of the input names and those flags that affect the figure
} FigureRequest;
