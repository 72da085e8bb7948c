// The paths that trails are drawn along: some bodies' centres through a whole run.
#pragma once

#include "run/input.h"
#include "run/target.h"

typedef struct {
    uint32_t id;
    ARRAY(double) times;
    ARRAY(Vec3) points; // NaN where the body is absent, or wraps round a periodic cell
    HermitePoint latest;
} Track;

// A zeroed Tracks is empty.
typedef struct {
    ARRAY(Track) chosen; // by rising id
    size_t candidates;   // if they are too many, an even selection is chosen
    double tolerance;    // how far a straight piece may lie from the path, m
} Tracks;

// For the subject's moving bodies. Then add the run's keyframes, in order.
void tracks_begin(Tracks *tracks, const Input *input, Target subject, double tolerance);
void tracks_add(Tracks *tracks, const Frame *frame);

typedef ARRAY(Vec3) Polyline;

// The path from one time to a later one. `end` is where the body then is, or NULL.
void track_between(const Track *track, double from, double to, const Vec3 *end, Polyline *line);

void tracks_free(Tracks *tracks);
