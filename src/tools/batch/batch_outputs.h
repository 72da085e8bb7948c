// Checks all of a batch's outputs against the overwrite rule (file_guard.h), before any job starts.
// A job's command names its output, so it cannot tell for itself that the user did not.
#pragma once

#include "tools/batch/batch.h"

// Call these once every job's inputs have been opened, since one job may read another's output.
bool job_check_outputs(const Batch *batch, const Job *job, Error *error);

// The log, the result, the gallery and the budget.
bool batch_claim_own_files(const Batch *batch, Error *error);
