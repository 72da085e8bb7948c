// Timing a few of a film's frames, all the way to their files, and keeping none.
#pragma once

#include "animation/camera_animation.h"
#include "io/video/video.h"

typedef struct {
    FrameRange range;            // the frames to choose from
    long count;                  // how many, spread evenly over them
    const char *movie_extension; // NULL if they go into no movie
    VideoQuality quality;
} Trial;

// All but `start` are averages for a frame of the whole range.
typedef struct {
    double start, seconds; // on the clock
    double png_bytes, movie_bytes;
} TrialResult;

bool trial_run(const Trial *trial, const CameraAnimation *animation, const ExecContext *exec,
               TrialResult *result, Error *error);
