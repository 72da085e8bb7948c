// The frame pipeline: renders a list of frames in parallel, writes their PNG files, and optionally
// streams them to the video encoder.
#pragma once

#include "io/video/video.h"
#include "tools/movie/film.h"
#include "tools/movie/frame_cache.h"
#include "tools/movie/time_estimate.h"

typedef struct {
    size_t slots; // frames in flight at once
    uint64_t png_bytes;
    AnchorTimes anchors; // so far
} FrameJobStats;

typedef struct {
    const Film *film;
    const FrameStore *store;
    Indices frames;       // in order
    Video *video;         // also gets the frames, if not NULL
    bool may_skip;        // frames that another process finishes meanwhile; not with a video
    FrameJobStats *stats; // is filled in, if not NULL
} FrameJob;

bool render_frames(const FrameJob *job, const ExecContext *exec, Error *error);
