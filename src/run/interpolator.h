// The state of a run at any time.
#pragma once

#include "run/input.h"

// A time this close to a keyframe, as a share of the interval, differs from it only by rounding.
#define INTERPOLATOR_SNAP 1e-7

typedef struct {
    Frame frame;
    const Input *input; // NULL while it holds nothing
    size_t keyframe;
} HeldKeyframe;

// Buffers for one thread. A zeroed Interpolator is ready.
typedef struct {
    Frame frame;
    // Even and odd keyframes, so neighbours never displace each other. They are filled only by
    // times between keyframes.
    HeldKeyframe held[2];
    Bytes scratch;
    bool is_frugal; // it holds only the later keyframe, and reads the earlier one each time
} Interpolator;

// These leave their result in `sampler->frame`, which the caller may change. A time outside the
// run gives its nearer end.
bool interpolator_read_keyframe(Interpolator *interpolator, const Input *input, size_t keyframe,
                                Error *error);
bool interpolator_read_time(Interpolator *interpolator, const Input *input, double time,
                            Error *error);

// Releases all its other memory.
void interpolator_keep_only_frame(Interpolator *interpolator);

void interpolator_free(Interpolator *interpolator);

// Shows every keyframe to `see`, in order, until it fails.
bool interpolator_scan(const Input *input,
                       bool (*see)(void *context, const Frame *frame, Error *error), void *context,
                       Error *error);
