// What the viewer's timeline marks: a run's hardest impacts, and its events.
#pragma once

#include "animation/events.h"

enum { IMPACT_BINS = 400 };

// The impacts in an equal share of the run's time.
typedef struct {
    size_t count;
    double time, energy; // of the hardest: s, J
    uint32_t a, b;
} ImpactBin;

typedef struct {
    ImpactBin bins[IMPACT_BINS];
    double event_times[EVENT_KINDS]; // s; NaN if it never happens; valid once it is complete
    bool is_complete;
} Landmarks;

// Adds the impacts of a keyframe of that run.
void landmarks_add_impacts(Landmarks *landmarks, const RunDesc *desc, const Frame *frame);

// Reads the whole run. It finds none that the run cannot tell.
void landmarks_find_events(const Run *run, bool has_impacts, double times[EVENT_KINDS]);
