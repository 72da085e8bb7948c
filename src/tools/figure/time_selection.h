// The times that a figure shows: those given with --at or --frames, or defaults from the run's
// activity.
#pragma once

#include "tools/figure/activity.h"

enum { MAX_MOMENTS = 200 };

typedef struct {
    double time;
    const char *event; // its name for the caption, or NULL
} Moment;

typedef ARRAY(Moment) Moments;

static inline bool moments_are_named(const FigureRequest *request) {
    return request->moments.count || request->frames.count;
}

// Validates body names, time specs and whatever else needs no simulation.
bool moments_check(Study *study, Error *error);

// Resolves --at, --frame or --frames in a simulated run, in the order given.
bool moments_named(Study *study, const Input *input, Moments *times, Error *error);

// The movie frame nearest to the request's single time. Simulates the run if that needs events.
bool moments_find_frame(const FigureRequest *request, Input *input, const ExecContext *exec,
                        long *frame, Error *error);

// The interval given with --time, or else from the start until motion settles.
Limits time_selection_span(const FigureRequest *request, const Input *input,
                           const RunActivity *activity);

// Evenly spaced at a round interval, or snapped to an imported run's keyframes.
void time_selection_uniform(const Input *input, Limits span, int count, Moments *times);

// Before, first impact, peak and rest. Returns false if the run lacks distinct such events.
bool time_selection_key_events(const Input *input, const RunActivity *activity, Moments *times);

// Decimal places needed to tell these times apart; at least 2.
int time_selection_decimals(const Moments *times);

// In the run's own units, such as "0.50 s", or "1200" for a step. run_units_time_prefix precedes
// it.
const char *moment_text(Study *study, const Input *input, double time, int decimals);

// Adds the times, in the run's own units, to the case's metadata.
void time_selection_describe(Study *study, SweepCase *sweep_case, const Moments *times);
