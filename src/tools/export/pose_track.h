// The animation of one node: its pose and its size.
#pragma once

#include "io/gltf/key_curve.h"

// From the run's time to the file's.
typedef struct {
    double origin, seconds; // the file's time is (time - origin) * seconds
    double instant;         // of run time: how long a jump takes, as keys cannot coincide
} Clock;

static inline double clock_file_time(const Clock *clock, double time) {
    return (time - clock->origin) * clock->seconds;
}

typedef struct {
    double length, angle; // in the run's units, and radians
} Tolerance;

typedef struct {
    const Clock *clock;
    KeyCurve translation, rotation, size;
    double time; // of the last sample, like the pose
    Pose pose;
} PoseTrack;

// Keys are dropped if no sample then strays beyond the tolerance, along any axis.
PoseTrack pose_track_make(const Clock *clock, Tolerance tolerance);
void pose_track_free(PoseTrack *track);

void pose_track_add(PoseTrack *track, double time, Pose pose);

// The size steps just before that time, so that no rounding can make it late. At 0 the node is
// hidden.
void pose_track_resize(PoseTrack *track, double time, double size);

// A motion that can be evaluated at any time. It may jump.
typedef struct {
    Pose (*pose_at)(const void *context, double time);
    const void *context;
    Tolerance tolerance; // of a straight line between samples
} Motion;

// Samples the motion from the last sample up to a time at which it has that pose: in so many equal
// pieces, and then wherever it bends.
void pose_track_follow(PoseTrack *track, const Motion *motion, double time, Pose pose,
                       double pieces);

// How a node starts.
typedef struct {
    Pose pose;
    Vec3 scale;
    uint32_t translation_sampler; // from pose_track_write; NO_INDEX if it stays in place
} Placement;

// Animates the node in whatever changes, and frees the track. `unit_scale` is its scale at size 1.
Placement pose_track_write(PoseTrack *track, Glb *glb, uint32_t node, Vec3 unit_scale);

cJSON *node_new(const char *name, Placement placement);
