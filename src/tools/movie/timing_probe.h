// Times sample frames through the whole pipeline (render, PNG, encode), and discards the output.
#pragma once

#include "animation/camera_animation.h"
#include "io/video/video.h"
#include "run/context.h"

typedef struct {
    FrameRange range;            // the frames to choose from
    long count;                  // how many, spread evenly over them
    const char *movie_extension; // NULL if they go into no movie
    VideoQuality quality;
} TimingProbe;

// All but `startup` are averages for a frame of the whole range.
typedef struct {
    double startup, seconds; // wall-clock time
    double png_bytes, movie_bytes;
} TimingResult;

bool timing_probe_run(const TimingProbe *probe, const CameraAnimation *animation,
                      const ExecContext *exec, TimingResult *result, Error *error);
