// Motion analysis of a run: the times of its events (first impact, peak, rest) and how far its
// bodies travel. Moments name those events, and figures choose their default times from it.
#pragma once

#include "animation/series/subjects.h"
#include "draw/chart.h"

typedef enum {
    RUN_EVENT_START,
    RUN_EVENT_BEFORE,
    RUN_EVENT_FIRST_IMPACT,
    RUN_EVENT_FIRST_COLLISION,
    RUN_EVENT_FIRST_CONTACT,
    RUN_EVENT_HARDEST_IMPACT,
    RUN_EVENT_FIRST_BREAK,
    RUN_EVENT_PEAK,
    RUN_EVENT_REST,
    RUN_EVENT_AFTER,
    RUN_EVENT_END,
    RUN_EVENT_COUNT
} RunEvent;

extern const char *const RUN_EVENT_NAMES[RUN_EVENT_COUNT];

typedef struct {
    double event_times[RUN_EVENT_COUNT]; // s; NaN for an event that never happens
    double settled;                      // when nearly all motion is over, s
    size_t moving_count;                 // selected bodies that move
    // Cumulative surface travel at each keyframe's time, in body diameters, averaged over the
    // moving bodies.
    Points travel;
} RunActivity;

// An empty selection has every body that can move. The caller frees `travel.items`.
bool activity_measure(RunActivity *activity, const Run *run, const Subjects *selection,
                      Error *error);

double activity_travel_at(const RunActivity *activity, double time);
double activity_time_at_travel(const RunActivity *activity, double travel);
