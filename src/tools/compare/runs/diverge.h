// Where two runs part ways, and which of their scenes' keys differ.
#pragma once

#include "core/base/progress.h"
#include "run/run.h"
#include "tools/compare/runs/run_change.h"

// `runs` are the reference and the new one; their sources must outlive the result. Bodies
// within `slack` metres of each other count as together. Free the change even on failure.
bool diverge_find(const Run runs[2], double slack, const Progress *progress, RunChange *change,
                  Error *error);
