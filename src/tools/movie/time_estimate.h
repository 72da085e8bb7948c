// Render-time estimation: which frames to time, and extrapolation to the whole film.
#pragma once

#include "animation/timeline.h"

// Frames are made a few at a time, one in each slot, and finish in order.
typedef struct {
    RenderMode mode;
    FrameRange film;
    Indices frames;       // those that are timed
    size_t slots;         // how many were made at once
    double *finish_times; // s from the start, for each
} TimeEstimate;

// The fewest frames that give a useful estimate.
long time_estimate_min_frames(RenderMode mode, long threads);

// Spreads `count` frames over the film.
void time_estimate_choose_frames(TimeEstimate *estimate, long count, long threads);

double time_estimate_total_seconds(const TimeEstimate *estimate);
