// From an item of a batch file to its jobs: one for each combination of the swept values.
#pragma once

#include "tools/batch/batch.h"

// The last key changes fastest.
bool sweep_add_jobs(Batch *batch, const JobEntry *entry, int line, Error *error);
