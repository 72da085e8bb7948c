// A quantity against time, read from a run, and the chart of it.
#pragma once

#include "animation/series/quantity.h"
#include "draw/chart.h"
#include "run/context.h"
#include "run/run.h"
#include "run/target.h"

typedef LIST(const char *) Names;

// One body, a generated group, or all that moves.
typedef struct {
    char *label; // "" for a total over the whole run
    Target subject;
    Points components[MAX_COMPONENTS];
} Series;

typedef struct {
    Quantity quantity;
    ARRAY(Series) series;

    double min_span; // see Chart
    Limits range;    // of the chart's y, in the quantity's unit; the caller may set it
} TimeSeries;

// Like target_find, but the error lists the bodies.
bool time_series_find_body(const RunDesc *desc, const char *name, Target *subject, Error *error);

// Checks the names, which needs no simulation. With no bodies it takes a total over the run, or
// else each moving body, or their mean if they are many. Free it even on failure.
bool time_series_plan(TimeSeries *time_series, const RunDesc *desc, const char *quantity,
                      Names bodies, Error *error);

// Reads every keyframe.
bool time_series_read(TimeSeries *time_series, const Run *run, const ExecContext *exec,
                      Error *error);

void time_series_free(TimeSeries *time_series);

// Overlays one quantity from several runs, and takes their points. `labels` name the runs, and may
// be NULL if there is only one.
Chart time_series_chart(TimeSeries *per_run, const char *const *labels, size_t count);
