// Finds where two runs diverge, and which of their scenes' keys differ.
#pragma once

#include "core/base/progress.h"
#include "run/run.h"
#include "tools/compare/runs/run_change.h"

// `runs` are the reference and the new one; their sources must outlive the result. Bodies
// within `tolerance` metres of each other count as equal. Free the change even on failure.
bool diverge_find(const Run runs[2], double tolerance, const Progress *progress, RunChange *change,
                  Error *error);
