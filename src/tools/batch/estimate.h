// Estimates a job's time and disk use by timing a few of its frames.
#pragma once

#include "tools/batch/batch.h"

typedef struct {
    double seconds; // about how long timing the frames may take
    // If not 0, the samples are yet to be chosen, and the job will get about this many seconds.
    double job_seconds;
    bool is_dry_run; // it writes nothing, and a long run is extrapolated from its start
} EstimateLimits;

// For a job that has been checked. Unless it is dry, it simulates the job's runs and keeps them.
bool estimate_job(const Batch *batch, const Job *job, EstimateLimits limits,
                  const ExecContext *exec, JobCost *cost, Error *error);

// From this many samples on, the denoiser traces edges more finely.
enum { FINE_EDGE_SAMPLES = 16 };

// What a frame's time is linear in: its samples, or a little more if frames are interpolated.
double job_cost_work(const JobCost *cost, int samples);

// Without its simulation.
double job_cost_seconds(const JobCost *cost, int samples);
double job_cost_bytes(const JobCost *cost);

// Counts each simulation once.
double estimate_seconds(const Batch *batch);
double estimate_bytes(const Batch *batch);

// Phong mode rounds the samples up to a square.
int effective_samples(RenderMode mode, int samples);
