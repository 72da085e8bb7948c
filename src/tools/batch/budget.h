// Time budgets: allocates the sample counts that fill a given time, and stores them for resuming.
#pragma once

#include "tools/batch/estimate.h"

// Whether the job's samples are still to be chosen.
static inline bool budget_is_unassigned(const Job *job) {
    return !job->has_fixed_samples && !job->flags.samples && job->status == JOB_PENDING;
}

// False if the batch has no budget.
bool budget_has_unassigned_jobs(const Batch *batch);

// What remains for the jobs, less a reserve: now, and (for a dry run) once they have been timed.
double budget_seconds_left(const Batch *batch);
double budget_seconds_after_timing(const Batch *batch);

// How to time an unassigned job, given an equal part of the budget.
EstimateLimits budget_estimate_limits(const Batch *batch, bool is_dry_run);

// Gives jobs the samples that an earlier run chose for them, unless the batch now has a larger
// budget. With a budget, it leaves unassigned the jobs that have changed since.
bool budget_load(Batch *batch, const Progress *progress, Error *error);

// Gives the unassigned jobs, whose costs are known, as many samples as the seconds allow, as evenly
// as it can. Fails if even one each is too many.
bool budget_allocate(Batch *batch, double seconds, Error *error);

// After a job has ended, with `seconds` left. If the rest would now miss that, it chooses
// their samples again, and returns true. Samples that were loaded stay.
bool budget_revise(Batch *batch, Job *finished, double seconds);

// Writes budget.json.
bool budget_save(const Batch *batch, Error *error);
