// Rendering a list of a film's frames to PNG files, and on into a movie.
#pragma once

#include "animation/camera_animation.h"
#include "io/image/png_stamp.h"
#include "io/video/video.h"

// Where a film's frames go, and what they say of themselves.
typedef struct {
    const char *folder; // for numbered frames, or else
    const char *still;  // the one file
    PngStamp stamp;
} FrameStore;

// The caller frees it.
char *frame_store_path(const FrameStore *store, long frame);

typedef struct {
    size_t slots; // frames made side by side
    uint64_t png_bytes;
} ReelTally;

typedef struct {
    const CameraAnimation *animation;
    const FrameStore *store;
    Indices frames;
    Video *video;     // also gets the frames, if not NULL
    bool may_skip;    // frames that another process finishes meanwhile; not with a video
    ReelTally *tally; // is filled in, if not NULL
} FrameJob;

bool reel_render(const FrameJob *reel, const ExecContext *exec, Error *error);
