// What a plot or a histogram is asked to show.
#pragma once

#include "animation/series/subjects.h"
#include "core/model/chart_style.h"
#include "core/model/display.h"

// One run, or several that share a chart.
typedef struct {
    const Run *const *runs;
    const char *const *labels; // may be NULL if there is one run
    size_t count;
} ChartRuns;

typedef struct {
    const char *quantity;
    Names bodies;
    ChartStyle style;
    Vec3 background; // that it will be drawn on
} ChartRequest;

// The expression of --select, or NULL.
static inline const char *scene_selection(const Scene *scene) {
    return scene->display ? scene->display->select : NULL;
}

static inline const char *chart_runs_label(ChartRuns runs, size_t index) {
    return runs.count > 1 ? runs.labels[index] : "";
}
