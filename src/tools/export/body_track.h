// Samples one body's motion from keyframe to keyframe, following the run's own interpolation.
#pragma once

#include "run/run.h"
#include "tools/export/pose_track.h"

// `metres` is the run's unit of length.
Tolerance body_key_tolerance(const Body *body, double metres);

// Extends the track to the body's state in `frame`. `previous` is the keyframe before, or empty.
// The size is a sphere's radius, and otherwise 1.
void body_track_add(PoseTrack *track, const RunDesc *desc, const Frame *previous,
                    const Frame *frame, const BodyState *state);

// The same for a keyframe that the body is absent from.
void body_track_hide(PoseTrack *track, const RunDesc *desc, const Frame *previous,
                     const Frame *frame, uint32_t id);
