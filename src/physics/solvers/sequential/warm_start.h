// Warm starting: each solve begins from the forces that its points bore in the last step. They are
// cached in the Contact, and applied by batch_warm_start in kernels/contact_batch.h.
#pragma once

#include "physics/solvers/sequential/sequential.h"

// Each old point gives its forces to the nearest new one, so the total survives as points split
// and merge.
void warm_start_transfer(const Contact *old, ConstraintPoint *points, int count,
                         double max_distance);

// The Solver's `reset_warm_start`.
void warm_start_reset(void *unused, Pair *pair);
