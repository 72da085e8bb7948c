// Penalty terms of the augmented Lagrangian: stiff springs that stand in for a constraint's rows
// during a Newton round. A penalty is a row's impulse before it is projected onto its limits.
#pragma once

#include "physics/constraint/kernels/batch.h"

// The rest are for batches in doubles, which hold one constraint each. Arrays are by row.

void penalties_project(const Batch *batch, const double *penalties, double *impulses);

// Sets `speeds` from the bodies' scaled velocities, as PackedBody has them.
void batch_speeds(const Batch *batch, const PackedBody *bodies, double *speeds);

// Adds the impulses to the scaled momenta of the bodies below `body_count`.
void batch_add_impulses(const Batch *batch, const PackedBody *bodies, size_t body_count,
                        const double *impulses, Vec6 *momenta);

// Adds the penalties' generalised Jacobian to the Newton matrix. A row's spring is `stiffness`
// times its effective mass.
void penalties_add_to_matrix(const Batch *batch, const PackedBody *bodies, const double *penalties,
                             double stiffness, BlockMatrix *matrix);
