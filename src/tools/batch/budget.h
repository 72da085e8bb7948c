// Choosing the sample counts that fill a length of time, and keeping to them afterwards.
#pragma once

#include "tools/batch/batch.h"

// Whether the job's samples are still to be chosen.
static inline bool budget_is_open(const Job *job) {
    return !job->fixes_samples && !job->flags.samples && job->status == JOB_PENDING;
}

// Gives jobs the samples that an earlier run chose for them, unless the batch now has a larger
// budget. With a budget, it leaves open the jobs that have changed since.
bool budget_recall(Batch *batch, const Progress *progress, Error *error);

// Gives the open jobs, whose costs are known, as many samples as the seconds allow, as evenly as
// it can. Fails if even one each is too many.
bool budget_choose(Batch *batch, double seconds, Error *error);

// After a job has ended, with so many seconds left. If the rest would now miss that, it chooses
// their samples again, and returns true. Samples that were recalled stay.
bool budget_revise(Batch *batch, Job *finished, double seconds);

bool budget_record(const Batch *batch, Error *error);
