// What a user asks of a figure. Whatever is zeroed is chosen for them.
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
    int axis;      // that the plane is at right angles to
    double offset; // NaN for the middle
} Slice;

typedef struct {
    FigureKind kind;
    Phrases inputs, variations, labels;
    const char *title;
    Length width, height;
    double dpi, font_size;
    Phrases moments, quantities, bodies; // the first two are lists with commas
    FrameRange frames;
    int count, per_row;
    Limits time, range;
    Slice slice;
    bool trajectories, no_samples;
    Hash wording; // of the inputs' names and the flags, but for those that change no picture
} FigureRequest;

void figure_request_free(FigureRequest *request);

// Splits at commas that are outside brackets and quotes, and trims spaces.
void phrases_split(const char *list, Texts *items);
