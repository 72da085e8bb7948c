// Per-run state of a ray-traced figure (strip or strobe): its selected bodies and times.
#pragma once

#include "tools/figure/time_selection.h"

typedef struct {
    Run run; // a variant of its case's, whose size and camera are adapted to the panel
    const char *label;
    BodySelection selection;
    TimeSelection times;
    TimeSelection framed_times; // times that the camera must frame; empty to use `times`
    bool wants_side_view;
} FigureRun;

typedef ARRAY(FigureRun) FigureRuns;

// One for each case of the sweep, with no times yet. Free them even on failure.
bool figure_runs_init(ParameterSweep *sweep, FigureRuns *runs, Error *error);
void figure_runs_free(FigureRuns *runs);

// Compares the bodies' names.
bool figure_runs_share_bodies(const FigureRun *first, const FigureRun *second);
