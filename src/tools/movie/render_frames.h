// The frame pipeline: renders a list of frames in parallel, writes their PNG files, and optionally
// streams them to the video encoder.
#pragma once

#include "animation/camera_animation.h"
#include "io/video/video.h"
#include "tools/movie/frame_cache.h"
#include "tools/movie/time_estimate.h"

typedef struct {
    size_t slots; // frames in flight at once
    uint64_t png_bytes;
    AnchorTimes anchors; // so far
} FrameJobStats;

typedef struct {
    const CameraAnimation *animation;
    const FrameStore *store;
    Indices frames;
    Video *video;         // also gets the frames, if not NULL
    bool may_skip;        // frames that another process finishes meanwhile; not with a video
    FrameJobStats *stats; // is filled in, if not NULL
    // If it is not NULL, the film is its panels, and `animation` is the first of theirs.
    const struct PanelFilm *panels;
} FrameJob;

bool render_frames(const FrameJob *job, const ExecContext *exec, Error *error);
