// The options of `topple figure`. A zeroed member means the default.
#pragma once

#include "animation/timeline.h"
#include "draw/chart.h"
#include "run/input.h"

typedef enum { FIGURE_STRIP, FIGURE_STROBE, FIGURE_PLOT, FIGURE_SDF, FIGURE_KINDS } FigureKind;

// Indexed by FigureKind, and ended by NULL.
extern const char *const FIGURE_KIND_NAMES[];

typedef ARRAY(const char *) Phrases;

typedef struct {
    double amount; // points, or pixels
    bool in_pixels;
} Length;

typedef struct {
    bool is_given;
    int axis;      // the plane's normal
    double offset; // along that axis; NaN to choose it automatically
} Slice;

typedef struct {
    FigureKind kind;
    Phrases inputs, variations, labels;
    const char *title;
    Length width, height;
    double dpi, font_size;
    Phrases moments, quantities, bodies; // --at, --quantity, --body; the first two may hold commas
    FrameRange frames;
    int count, per_row;
    Limits time, range;
    Slice slice;
    bool trajectories, no_samples;
    Hash wording; // of the input names and those flags that affect the figure
} FigureRequest;

// Splits at commas that are outside brackets and quotes, and trims spaces.
void phrases_split(const char *list, Texts *items);
