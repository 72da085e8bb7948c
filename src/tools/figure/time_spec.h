// Parses a time as the user types it, such as 1.5s, frame:20, 50% or first-impact+0.2.
#pragma once

#include "tools/figure/activity.h"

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
