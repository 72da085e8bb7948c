// Which of a film's frames to time, and what their times say about the whole film.
#pragma once

#include "animation/timeline.h"

// Frames are made a few at a time, one in each slot, and finish in order.
typedef struct {
    RenderMode mode;
    FrameRange film;
    Indices frames;  // those that are timed
    size_t slots;    // how many were made at once
    double *done_at; // s from the start, for each
} Forecast;

// Fewer frames than this say little.
long forecast_least_frames(RenderMode mode, long threads);

// Spreads `count` frames over the film.
void forecast_choose_frames(Forecast *forecast, long count, long threads);

double forecast_film_seconds(const Forecast *forecast);
