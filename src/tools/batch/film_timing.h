// Finds how a film's time grows with its samples, by timing some of its frames a few times.
#pragma once

#include "tools/batch/estimate.h"
#include "tools/movie/timing_probe.h"

// Sets the cost's figures for a frame, and adds to its start. It must have its number of frames.
bool film_timing_measure(const Job *job, const CameraAnimation *animation, EstimateLimits limits,
                         const ExecContext *exec, JobCost *cost, Error *error);
