// Finds how a film's time grows with its samples, by timing some of its frames a few times.
#pragma once

#include "tools/batch/estimate.h"
#include "tools/movie/timing_probe.h"

// Adds to the cost's start, and to its figures for a frame. It must have its number of frames.
// The film is left with another count of samples.
bool film_timing_measure(const Job *job, Film *film, EstimateLimits limits, const ExecContext *exec,
                         JobCost *cost, Error *error);
