// Slurm scripts for a batch: a job array over the task list, a finishing job, and submit.sh.
#pragma once

#include "tools/batch/task_list.h"

// Checks the scripts against the overwrite rule. It comes before slurm_write_scripts, and any other
// work.
bool slurm_claim_scripts(const Batch *batch, Error *error);

// Writes a job array of those tasks, a last job that depends on it, and a script that submits both.
// The caller frees that script's path, even on failure.
bool slurm_write_scripts(Batch *batch, SchedulerOptions options, char **submit, Error *error);
