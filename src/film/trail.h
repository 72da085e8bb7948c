// The way that one body, or the middle of a group, takes through a run.
#pragma once

#include "film/subject.h"

typedef struct {
    double time;
    Vec3 position, velocity_before, velocity_after;
} TrailPoint;

// Set `subject` in a zeroed Trail, then add the run's keyframes in order. The owner frees
// `points.items`, which stays empty if the subject never enters.
typedef struct {
    Subject subject;
    ARRAY(TrailPoint) points;
    double run_start, run_end;
    bool begun;
} Trail;

void trail_add(Trail *trail, const Frame *frame);

// Before the subject enters, this is where it will. The trail must have a point.
Vec3 trail_position(const Trail *trail, double time);

// Smoothed over `reach` seconds each way. Steady motion comes out exact, up to the run's very ends.
Vec3 trail_smoothed(const Trail *trail, double time, double reach);
