// The chart that advances with a film: overlay.inset's plot, or overlay.histogram's bars. Of
// several runs, the first one's overlay says what is shown.
#pragma once

#include "animation/series/chart_request.h"
#include "draw/chart.h"

// Makes the checks that need no simulation, for one of so many runs.
bool live_chart_check(const RunDesc *desc, size_t run_count, Error *error);

// Reads every keyframe, and chooses colours that show on `background`. Draw the chart with
// chart_draw_at, report its warnings, and free it even on failure.
bool live_chart_plan(Chart *chart, ChartRuns runs, Vec3 background, Error *error);
