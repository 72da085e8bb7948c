// Motion trails: polylines of some bodies' centres through a whole run.
#pragma once

#include "animation/series/subjects.h"

typedef struct {
    uint32_t id;
    ARRAY(double) times;
    ARRAY(Vec3) points; // NaN where the body is absent, or wraps round a periodic cell
    HermitePoint latest;
} Trail;

// A zeroed Trails is empty.
typedef struct {
    const RunDesc *desc;   // borrowed until the last keyframe is added
    ARRAY(Trail) selected; // by rising id
    size_t candidates;     // if they are too many, they are subsampled evenly
    double tolerance;      // maximum distance of a segment from the path, m
    Cell cell;             // of the latest keyframe
} Trails;

// For the subjects' moving bodies that are ever shown. Then add the run's keyframes, in order.
bool trails_begin(Trails *trails, const Run *run, const Subjects *subjects, double tolerance,
                  Error *error);
void trails_add(Trails *trails, const Frame *frame);

typedef ARRAY(Vec3) Polyline;

// The path from one time to a later one. `end` is where the body then is, or NULL.
void trail_between(const Trail *trail, double from, double to, const Vec3 *end, Polyline *line);

void trails_free(Trails *trails);
