// The times that a figure shows: those that the user names, or ones that tell the run's story.
#pragma once

#include "tools/figure/activity.h"

enum { MAX_MOMENTS = 200 };

typedef struct {
    double time;
    const char *event; // or NULL
} Moment;

typedef ARRAY(Moment) Moments;

static inline bool moments_are_named(const FigureRequest *request) {
    return request->moments.count || request->frames.count;
}

// Checks the names of the bodies and the moments, and whatever else needs no simulation.
bool moments_check(Study *study, Error *error);

// What --at, --frame or --frames gives in a run that has been simulated, in the order given.
bool moments_named(Study *study, const Input *input, Moments *moments, Error *error);

// The film's frame that is nearest to the request's one moment. It simulates if that takes events.
bool moments_find_frame(const FigureRequest *request, Input *input, const ExecContext *exec,
                        long *frame, Error *error);

// The part of a run that is worth showing, or that --time asks for.
Limits moments_span(const FigureRequest *request, const Input *input, const Story *story);

// At equal, round intervals, or on an imported run's snapshots.
void moments_spread(const Input *input, Limits span, int count, Moments *moments);

// Before, first impact, peak and rest. Returns false if the run has no such story.
bool moments_narrate(const Input *input, const Story *story, Moments *moments);

// How many digits after the point tell these moments apart; at least 2.
int moments_decimals(const Moments *moments);

// Such as "0.50 s".
const char *moment_text(Study *study, const Input *input, double time, int decimals);

// Appends their times as a JSON member, after a comma.
void moments_note(const Moments *moments, Bytes *notes);
