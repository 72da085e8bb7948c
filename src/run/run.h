// An immutable run: a scene, its bodies, and their keyframes. interpolator.h gives the state at any
// time, and source_run.h makes a Run from what the user named.
#pragma once

#include "core/model/assets.h"
#include "core/model/run_units.h"
#include "io/tpk/reader.h"
#include "scene/scene_read.h"

// All that is known of a run before it is simulated.
typedef struct {
    const char *name; // for messages
    Scene scene;
    Model model;
    Assets assets;
    // Of the whole run, even if only its start was asked for and simulated.
    long keyframe_count;
    double start_time, end_time;
    bool is_truncated; // its keyframe file was cut short
    bool has_failed;   // its simulation did, but only after the Source's `needed_until`
    bool has_floor;    // the model's last body is a ground plane that is drawn but not stored
} RunDesc;

// It borrows all its memory from its Source, and is never freed. A copy is therefore a cheap
// variant, in which settings such as the image size or the camera may be changed before it is used.
typedef struct {
    RunDesc desc;
    const TpkReader *tpk; // has at least one keyframe
    // NULL for the run as it is stored. Otherwise it is the run as it is shown; see run/modifiers.
    const struct Modifiers *modifiers;
    // Above 1, frame_stream_scan reads only keyframes this far apart, and the last. Framing and
    // colour ranges are then estimates.
    size_t scan_step;
} Run;
