// Render-time estimation: which frames to time, and extrapolation to the whole film.
#pragma once

#include "animation/timeline.h"

// What a film's frames take from each other, which makes a frame dearer after a skip.
typedef enum { REUSE_NOTHING, REUSE_TILES, REUSE_ANCHORS } FrameReuse;

// Seconds of tracing anchors. A span that follows another in the film needs only its last one.
typedef struct {
    double spent;   // on all that were traced
    double opening; // on the first of them
    double shares;  // summed over the frames: the span's last anchor, over the span's length
} AnchorTimes;

// Frames are made a few at a time, one in each slot, and finish in order.
typedef struct {
    FrameReuse reuse;
    FrameRange film;
    Indices frames;       // those that are timed
    size_t slots;         // how many were made at once
    double *finish_times; // s from the start, for each, less the time spent on anchors by then
    AnchorTimes anchors;
} TimeEstimate;

FrameReuse time_estimate_reuse(const RunDesc *desc);

// The fewest frames that give a rough estimate, and a good one.
long time_estimate_rough_frames(FrameReuse reuse, long film_frames, long threads);
long time_estimate_good_frames(FrameReuse reuse, long film_frames, long threads);

// Rounds down to a count that wastes no frames.
long time_estimate_round_frames(FrameReuse reuse, long count, long threads);

// Spreads `count` frames over the film.
void time_estimate_choose_frames(TimeEstimate *estimate, long count, long threads);

double time_estimate_total_seconds(const TimeEstimate *estimate);
