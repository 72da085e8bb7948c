// The options of `topple figure`.
#pragma once

#include "cli/command.h"
#include "cli/options/frames.h"
#include "tools/figure/request.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    FrameOptions frames;
    StringList beside; // more inputs
    FigureRequest request;
} FigureOptions;

// Fills FigureOptions.
extern const OptionTable FIGURE_OPTIONS;

// Completes `options->request`: takes the kind from the first input, the size from --size and the
// title from --title, and refuses what does not apply to the kind.
bool figure_options_finish(FigureOptions *options, Error *error);
