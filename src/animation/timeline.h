// The frames of a shot or of an uncut film, and the time in the run that each one shows.
#pragma once

#include "animation/time_remap.h"
#include "run/interpolator.h"

// first, first + step, ... for `count` frames.
typedef struct {
    long first, count, step;
} FrameRange;

static inline long frame_range_at(FrameRange range, long index) {
    return range.first + index * range.step;
}

// Block `index` of `count` contiguous, nearly equal blocks. It may be empty.
FrameRange frame_range_shard(FrameRange range, long index, long count);

typedef struct {
    long frames;
    Rate fps;
    double end_time; // of the run, s
    TimeRemap remap;
    bool ends_unseen;       // its last frame is not shown
    long hold;              // frames for which time stands still, before the remap starts
    ARRAY(SpeedRamp) ramps; // that it was planned with
} Timeline;

// Free the timeline even on failure.
bool timeline_plan(Timeline *timeline, const Run *run, Error *error);

// The same before simulating. If ramps wait for events, it only checks them, and leaves `frames` 0.
bool timeline_plan_ahead(Timeline *timeline, const RunDesc *desc, Error *error);

// A part of a whole run's timeline, after so many frozen frames. It has the whole one's ramps if
// `has_ramps` is set. Its last frame, which is not shown, is the nearest to the span's end. Fails
// if it is too long.
bool timeline_plan_span(Timeline *timeline, const Timeline *whole, SpeedRamp span, bool has_ramps,
                        double hold, Error *error);

// The same frames on another clock, which reads `offset` + `scale` * this one's time.
Timeline timeline_convert(const Timeline *timeline, double offset, double scale);

void timeline_free(Timeline *timeline);

// The rest need a timeline that has frames. A frame may be fractional.

static inline double timeline_clamp(const Timeline *timeline, double frame) {
    return scalar_clamp(frame, 0, (double)timeline->frames - 1);
}

// The time in the run that a frame shows, s. The frame is clamped to the film.
double timeline_time(const Timeline *timeline, double frame);

// The frame that would show a time, even if that is outside the film.
double timeline_frame(const Timeline *timeline, double time);

// The shortest run time between shown frames that differ, s; infinite if there are none.
double timeline_min_step(const Timeline *timeline);
