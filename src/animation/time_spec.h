// A moment as the user types it, such as 1.5s, frame:20, 50% or first-impact+0.2.
#pragma once

#include "animation/activity.h"

typedef enum {
    TIME_SPEC_SECONDS,
    TIME_SPEC_FRAME,
    TIME_SPEC_PERCENT,
    TIME_SPEC_EVENT
} TimeSpecKind;

typedef struct {
    TimeSpecKind kind;
    RunEvent event;
    double number; // seconds, a frame, a percentage, or seconds after the event
} TimeSpec;

bool time_spec_parse(const char *text, TimeSpec *spec);

// The time in the run, for any kind but a frame, or a message that lists the valid forms. `text`
// is as it was typed. With a NULL activity, an event's time is NaN.
bool time_spec_resolve(TimeSpec spec, const char *text, const RunDesc *desc,
                       const RunActivity *activity, double *time, Error *error);

// For text that does not parse.
bool time_spec_fail(const char *text, const RunDesc *desc, Error *error);

// What follows a time that the user gave in a message.
const char *time_spec_unit(const RunDesc *desc);
