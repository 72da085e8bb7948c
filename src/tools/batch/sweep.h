// Expands a parameter sweep into jobs: the Cartesian product of the swept values.
#pragma once

#include "tools/batch/batch.h"

// The last key changes fastest.
bool batch_expand_sweep(Batch *batch, const JobEntry *entry, int line, Error *error);
