// Event detection for speed ramps: the times of first contact, impacts and rest.
#pragma once

#include "run/run.h"
#include "run/target.h"

typedef struct {
    EventKind kind;
    Target body, with;
    double time; // the result, s; NaN if it never happens
} Event;

// Finds their times in one pass over the run. Fails if one needs impacts that the run does
// not record.
bool events_find(const Run *shown, Event *events, size_t count, Error *error);
