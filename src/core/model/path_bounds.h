// Bounds on bodies' interpolated paths over a span of time, found from the keyframes alone. Motion
// blur needs no time samples of a body that they show to move straight.
#pragma once

#include "core/geom/aabb3d.h"
#include "core/model/frame.h"

// In the run's time, s. Either end may be the earlier.
typedef struct {
    double ends[2];
    double earliest, latest;
} TimeWindow;

typedef struct {
    Vec3 ends[2];       // positions at the window's
    Aabb3d velocities;  // m/s
    double turn_rate;   // at most, rad/s
    uint32_t intervals; // between keyframes, in which its path was bounded
} PathBounds;

// A zeroed one is empty.
typedef struct {
    TimeWindow window;
    ARRAY(PathBounds) bodies; // by id
    uint32_t intervals;
} PathSet;

void path_set_begin(PathSet *paths, size_t bodies, TimeWindow window);

// For each pair of neighbouring keyframes that the window meets.
void path_set_add_interval(PathSet *paths, const Frame *before, const Frame *after);

// NULL if the body enters, leaves, wraps or spins fast. Teleports and drives are not allowed for.
static inline const PathBounds *path_set_find(const PathSet *paths, uint32_t id) {
    const PathBounds *path = &paths->bodies.items[id];
    return path->intervals == paths->intervals ? path : NULL;
}
