// Keyframe interpolation: the state of a run at any time.
#pragma once

#include "core/model/path_bounds.h"
#include "run/run.h"

// A time this close to a keyframe, as a fraction of the interval, differs from it only by rounding.
#define INTERPOLATOR_SNAP 1e-7

typedef struct {
    Frame frame;
    const TpkReader *tpk; // that it was read from; NULL while it is empty
    size_t keyframe;
    const struct Unwrapping *unwrapping; // that has been applied to it, or NULL
} CachedKeyframe;

// Buffers for one thread. A zeroed Interpolator is ready.
typedef struct Interpolator {
    Frame frame;
    // By keyframe, in rotation, so neighbours never evict each other. Only times between keyframes
    // fill them.
    CachedKeyframe cache[4];
    Bytes scratch;
    bool low_memory; // caches only the later keyframe, and reads the earlier one each time
    bool has_frame;
    struct ModifierScratch *modifier_scratch;
    // See interpolator_select.
    struct Interpolator *source;
    const uint8_t *is_selected;
} Interpolator;

// These leave their result in `interpolator->frame`, which the caller may change. A time outside
// the run is clamped. Only the first gives the crossings of a shown run's bodies.
bool interpolator_read_keyframe(Interpolator *interpolator, const Run *run, size_t keyframe,
                                Error *error);
bool interpolator_read_time(Interpolator *interpolator, const Run *run, double time, Error *error);

// Until the next call, `subset` gives only the bodies that are selected, by id, and takes its
// keyframes from `source`. Both are borrowed. If that has read a frame, the subset is for its
// motion blur: its bodies are placed as in that frame, and never jump across a periodic cell.
void interpolator_select(Interpolator *subset, Interpolator *source, const uint8_t *is_selected);

// The time whose state interpolator_read_time gives: within the run, and snapped to a keyframe.
double interpolator_true_time(const Run *run, double time);

// Whether its simulation fails before that time, but after all that was needed of it (see Source).
bool interpolator_fails_before(const Run *run, double time);

// The window is of true times. `paths` is left with no intervals if the run has none, or if the
// window meets too many to be worth reading and the time samples need no frame to follow.
bool interpolator_bound_paths(Interpolator *interpolator, const Run *run, TimeWindow window,
                              PathSet *paths, Error *error);

// Releases all its other memory.
void interpolator_keep_only_frame(Interpolator *interpolator);

// The keyframes on either side of a time. They are the same if it is on one, or outside the run.
typedef struct {
    size_t before, after;
} KeyframePair;

KeyframePair interpolator_keyframes_around(const Run *run, double time);

// The nearest time that no remeshing parts from `now`.
double interpolator_clamp_to_mesh(const Run *run, double time, double now);

// For a run that has a floor.
BodyState interpolator_floor_state(const RunDesc *desc);

void interpolator_free(Interpolator *interpolator);

// Calls `visit` for every keyframe, in order, until it fails. They have no bonds.
bool interpolator_scan(const Run *run,
                       bool (*visit)(void *context, const Frame *frame, Error *error),
                       void *context, Error *error);
