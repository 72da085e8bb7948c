// Turns the flags in a batch file into a job's scene keys and command-line words.
#pragma once

#include "tools/batch/batch.h"

// Adds an entry's own keys, such as `size`, and then its `options`. The entry is the job's, or the
// defaults.
bool job_options_add_entry(Batch *batch, const JobEntry *entry, Job *job, Error *error);

// Adds one swept flag's value.
bool job_options_add_flag(Batch *batch, const char *flag, const cJSON *value, Job *job,
                          Error *error);

// The value of the last such flag among the job's words, or NULL. `prefix` is "--NAME=".
const char *job_options_find(const Job *job, const char *prefix);

// A value as canonical JSON, which lasts as long as the batch.
const char *job_options_json(Batch *batch, const cJSON *node);
