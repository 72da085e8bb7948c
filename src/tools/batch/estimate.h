// What a job will take, found by timing a little of it.
#pragma once

#include "tools/batch/batch.h"

typedef struct {
    double seconds; // about how long timing the frames may take
    // If not 0, the samples are yet to be chosen, and the job will get about so many seconds.
    double share;
    bool is_dry; // it writes nothing, and a long run is only begun
} Allowance;

// For a job that has been checked. Unless it is dry, it simulates the job's runs and keeps them.
bool estimate_job(const Batch *batch, const Job *job, Allowance allowance, const ExecContext *exec,
                  Cost *cost, Error *error);

// Without its simulation.
double cost_seconds(const Cost *cost, int samples);
double cost_bytes(const Cost *cost);

// Counts each simulation once.
double estimate_seconds(const Batch *batch);
double estimate_bytes(const Batch *batch);

// Phong mode rounds the samples up to a square.
int samples_in_effect(RenderMode mode, int samples);
