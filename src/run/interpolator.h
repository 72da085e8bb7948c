// Keyframe interpolation: the state of a run at any time.
#pragma once

#include "run/run.h"

// A time this close to a keyframe, as a fraction of the interval, differs from it only by rounding.
#define INTERPOLATOR_SNAP 1e-7

typedef struct {
    Frame frame;
    const TpkReader *tpk; // that it was read from; NULL while it is empty
    size_t keyframe;
} CachedKeyframe;

// Buffers for one thread. A zeroed Interpolator is ready.
typedef struct {
    Frame frame;
    // Even and odd keyframes, so neighbours never evict each other. Only times between keyframes
    // fill them.
    CachedKeyframe cache[2];
    Bytes scratch;
    bool low_memory; // caches only the later keyframe, and reads the earlier one each time
} Interpolator;

// These leave their result in `interpolator->frame`, which the caller may change. A time outside
// the run is clamped.
bool interpolator_read_keyframe(Interpolator *interpolator, const Run *run, size_t keyframe,
                                Error *error);
bool interpolator_read_time(Interpolator *interpolator, const Run *run, double time, Error *error);

// Releases all its other memory.
void interpolator_keep_only_frame(Interpolator *interpolator);

void interpolator_free(Interpolator *interpolator);

// Calls `visit` for every keyframe, in order, until it fails.
bool interpolator_scan(const Run *run,
                       bool (*visit)(void *context, const Frame *frame, Error *error),
                       void *context, Error *error);
