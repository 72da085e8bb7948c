// The path of a follow target, one body or a group's centroid, through a run.
#pragma once

#include "run/run.h"
#include "run/target.h"

typedef struct {
    double time;
    Vec3 position, velocity_before, velocity_after;
} FollowPathPoint;

// Set `subject` in a zeroed FollowPath, then read it. It has no points if the subject is never
// spawned.
typedef struct {
    Target subject;
    ARRAY(FollowPathPoint) points;
    double run_start, run_end;
    bool has_frames;
} FollowPath;

typedef ARRAY(FollowPath) FollowPaths;

// Fills them all in one pass over the run.
bool follow_paths_read(FollowPaths *paths, const Run *run, Error *error);
void follow_paths_free(FollowPaths *paths);

// Before the subject is spawned, this is its first position. The path must have a point.
Vec3 follow_path_position(const FollowPath *path, double time);

// Smoothed over `half_width` seconds each way. Uniform motion is exact, up to the run's very ends.
Vec3 follow_path_smoothed(const FollowPath *path, double time, double half_width);
