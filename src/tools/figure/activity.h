// The shape of a run's action: when it begins, peaks and dies away.
#pragma once

#include "run/target.h"
#include "tools/figure/sweep.h"

typedef enum {
    BEAT_START,
    BEAT_BEFORE,
    BEAT_FIRST_IMPACT,
    BEAT_FIRST_COLLISION,
    BEAT_FIRST_CONTACT,
    BEAT_HARDEST_IMPACT,
    BEAT_PEAK,
    BEAT_REST,
    BEAT_AFTER,
    BEAT_END,
    BEATS
} Beat;

extern const char *const BEAT_NAMES[BEATS];

typedef ARRAY(Target) Subjects;

// What --body names, or none.
bool subjects_find(const Study *study, const Input *input, Subjects *subjects, Error *error);

// With no subjects, every body that can move.
bool subjects_have(const Subjects *subjects, const Model *model, uint32_t id);

typedef struct {
    double times[BEATS]; // s; NaN for what never happens
    double settled;      // by when nearly all the motion is over, s
    size_t actors;       // how many of the subjects move
    // How far their surfaces have gone on average, in their own diameters, by each keyframe's time.
    Points progress;
} Story;

// Of the subjects, in a run that has been simulated. The caller frees `progress.items`.
bool story_read(Story *story, const Input *input, const Subjects *subjects, Error *error);

double story_progress_at(const Story *story, double time);
double story_time_of(const Story *story, double progress);
