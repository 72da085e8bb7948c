// How two runs differ, as plain data. diverge.c finds it, and the reports print it.
#pragma once

#include "core/base/text.h"
#include "core/model/run_units.h"

#include <stdbool.h>

typedef enum {
    DIVERGENCE_NONE,
    DIVERGENCE_MOVED,
    DIVERGENCE_TURNED,
    DIVERGENCE_RESIZED,
    DIVERGENCE_RESHAPED, // it is another kind of shape
    DIVERGENCE_ADDED,    // only the new run has the body then
    DIVERGENCE_REMOVED,  // only the reference has
    DIVERGENCE_RECOLORED,
    DIVERGENCE_CELL,  // the periodic cells differ; it has no body
    DIVERGENCE_ENDED, // one run goes on after the other's end; it has no body
} DivergenceKind;

typedef struct {
    DivergenceKind kind;
    const char *body; // the runs own it
    long frame;       // a keyframe of the reference
    long film_frame;  // the PNG that shows that time
    double time;      // in the run's units, like the lengths
    double distance;  // between the two centres, m
    double degrees;   // between the two orientations
    double growth;    // the largest change in a half extent, m; negative if it shrank
    double gap;       // max surface displacement from any of those three, m
} Divergence;

typedef struct {
    const char *paths[2]; // the reference's, and the new run's
    long frames[2];
    double durations[2];
    RunUnits units;
    size_t bodies; // in either run
    size_t diverged_at_first, diverged;
    Divergence first, largest, recolored;
    TextList physics_keys, look_keys;
} RunChange;

static inline bool run_change_in_motion(const RunChange *change) {
    return change->first.kind != DIVERGENCE_NONE;
}

static inline bool run_change_in_look(const RunChange *change) {
    return change->look_keys.count || change->recolored.kind != DIVERGENCE_NONE;
}

static inline bool run_change_is_none(const RunChange *change) {
    return !run_change_in_motion(change) && !run_change_in_look(change);
}

static inline void run_change_free(RunChange *change) {
    text_list_free(&change->physics_keys);
    text_list_free(&change->look_keys);
}
