// The options of `topple compare`.
#pragma once

#include "cli/command.h"
#include "cli/options/frames.h"
#include "tools/compare/metrics/thresholds.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    FrameOptions frames;
    Thresholds thresholds;
    Tolerance tolerance;
    PixelRects ignored;
    const char *heat_map, *html, *junit;
    StringList runs, new_sets;
    double max_distance; // m
    bool has_max_distance, update, prune, json;
} CompareOptions;

// Fills CompareOptions.
extern const OptionTable COMPARE_OPTIONS;
