// The times that a figure shows: those given with --at or --frames, or defaults from the run's
// activity.
#pragma once

#include "animation/activity.h"
#include "tools/figure/body_selection.h"
#include "tools/movie/film_sources.h"

enum { MAX_FIGURE_TIMES = 200 };

typedef struct {
    double time;
    const char *event; // its name for the caption, or NULL
} SelectedTime;

typedef ARRAY(SelectedTime) TimeSelection;

static inline bool time_selection_is_explicit(const FigureRequest *request) {
    return request->times.count || request->frames.count;
}

// Validates body names, time specs and whatever else needs no simulation.
bool time_selection_check(ParameterSweep *sweep, Error *error);

// Resolves --at, --frame or --frames in a run, in the order given.
bool time_selection_resolve(ParameterSweep *sweep, const Run *run, TimeSelection *times,
                            Error *error);

// The movie frame nearest to the request's single time. Simulates the run if that needs events.
bool time_selection_find_frame(const FigureRequest *request, FilmSources *sources,
                               const ExecContext *exec, long *frame, Error *error);

// The interval given with --time, or else from the start until motion settles.
Limits time_selection_span(const FigureRequest *request, const Run *run,
                           const RunActivity *activity);

// Evenly spaced at a round interval, or snapped to an imported run's keyframes.
void time_selection_uniform(const Run *run, Limits span, int count, TimeSelection *times);

// Before, first impact, peak and rest. Returns false if the run lacks distinct such events.
bool time_selection_key_events(const Run *run, const RunActivity *activity, TimeSelection *times);

// Decimal places needed to tell these times apart; at least 2.
int time_selection_decimals(const TimeSelection *times);

// In the run's own units, such as "0.50 s", or "1200" for a step. run_units_time_prefix precedes
// it.
const char *time_selection_format(ParameterSweep *sweep, const Run *run, double time, int decimals);

// Adds the times, in the run's own units, to the case's metadata.
void time_selection_describe(ParameterSweep *sweep, SweepCase *sweep_case,
                             const TimeSelection *times);
