// Time remapping: the curve from film time to run time, through speed ramps.
#pragma once

#include "core/base/memory.h"

typedef struct {
    double start, end; // in the run, s
    double speed;      // seconds of the run in a second of film
    double ease;       // seconds of film for each change of speed
} SpeedRamp;

// A segment of film over which the speed is constant, or eases from one value to another.
typedef struct {
    double film_start, run_start, film_length; // s
    double first_speed, last_speed;
} TimeRemapSegment;

typedef struct {
    ARRAY(TimeRemapSegment) segments;
    double film_length; // s
} TimeRemap;

// `whole` is the run, at the film's base speed. Where ramps overlap, the slowest wins. Each
// transition is made on its faster side, so a slow ramp is slow from end to end. The caller frees
// `segments.items`.
TimeRemap time_remap_build(SpeedRamp whole, const SpeedRamp *ramps, size_t count);

// These are inverses. Beyond the run, they extrapolate at the speed of its nearer end.
double time_remap_run_time(const TimeRemap *remap, double film_time);
double time_remap_film_time(const TimeRemap *remap, double run_time);
