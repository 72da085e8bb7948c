// One run's part in a figure of pictures.
#pragma once

#include "tools/figure/time_selection.h"

typedef struct {
    Input *input;
    const char *label;
    Subjects subjects;
    Moments moments;
    Moments framed; // the times whose bodies must be in the picture, if not only the moments
    bool wants_side_view;
} FigureRun;

typedef ARRAY(FigureRun) Takes;

// One for each of the study's cases, with no moments yet. Free them even on failure.
bool takes_begin(Study *study, Takes *takes, Error *error);
void takes_free(Takes *takes);

// Whether two runs have the same bodies.
bool takes_match(const FigureRun *first, const FigureRun *second);
