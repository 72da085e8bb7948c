// Motion blur's time samples: which bodies need them, and their poses through the shutter interval.
#pragma once

#include "core/model/path_bounds.h"
#include "render/scene/frame_scene.h"

// What is known of the shutter interval before any time sample.
typedef struct {
    const PathSet *paths;
    double max_lag;     // of a sample's time from an even spacing, s
    const Pose *starts; // see motion_suppress_creep; may be NULL
} ShutterPaths;

// Optional, before the first time sample: gives a chord to each body of the frame that is sure to
// move straight, and leaves the others selected in `is_sampled`, by id. Only they need be in the
// time samples. The frame's creep must not yet be suppressed.
void time_samples_select(TimeSamples *samples, const RenderScene *render_scene, const View *view,
                         const Frame *frame, const ShutterPaths *shutter);

// A frame has either a body or its pieces. If it breaks while the shutter is open, those wait where
// it broke for the rest of that time, so that they do not fade.
void time_samples_bridge_breaks(FrameScene *frame_scene, const Frame *frame);

void time_samples_clear(TimeSamples *samples);
void time_samples_free(TimeSamples *samples);

static inline size_t sample_index(const TimeSamples *samples, uint32_t id, size_t step) {
    return step * samples->width + (samples->columns.count ? samples->columns.items[id] : id);
}

static inline Pose pose_at_step(const FrameScene *frame_scene, uint32_t id, size_t step) {
    return frame_scene->samples.poses.items[sample_index(&frame_scene->samples, id, step)];
}

// A part or a skin has time samples if its owner does.
static inline bool instance_is_sampled(const FrameScene *frame_scene, uint32_t id) {
    const ExtraInstance *extra = extras_find(&frame_scene->render_scene->extras, id);
    return !frame_scene->samples.columns.count || (extra && !extra_has_body(extra)) ||
           frame_scene->samples.is_sampled.items[extra ? extra->owner : id];
}

// Zero for a part or a skin with no time samples, which is still.
Chord instance_chord(const FrameScene *frame_scene, uint32_t id);
