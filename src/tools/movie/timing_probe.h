// Times sample frames through the whole pipeline (render, PNG, encode), and discards the output.
#pragma once

#include "io/video/video.h"
#include "run/context.h"
#include "tools/movie/film.h"

typedef struct {
    FrameRange range;            // the frames to choose from
    long count;                  // how many, spread evenly over them
    const char *movie_extension; // NULL if they go into no movie
    VideoQuality quality;
} TimingProbe;

typedef struct {
    double startup;                         // wall-clock time, like the others, s
    double seconds, png_bytes, movie_bytes; // averages for a frame of the whole range
    double probe_seconds; // what the probe itself took, for each frame that it timed
} TimingResult;

bool timing_probe_run(const TimingProbe *probe, const Film *film, const ExecContext *exec,
                      TimingResult *result, Error *error);
