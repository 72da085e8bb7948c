// Warm starting: each solve begins from the forces that its points and joints bore in the last
// step. solve.c hands them to the rows as their first impulses.
#pragma once

#include "physics/solvers/coupled/coupled.h"

// Each old point's forces go to the nearest new one that faces the same way.
void warm_start_match_points(const Coupled *solver, CoupledContact *contact);

// Caches the solved impulses, which acted for `duration`, as forces.
void warm_start_store_points(const Coupled *solver, SolveKind kind, double duration);

// The fraction of a joint's last force that warm starts the next solve. Joints in a loop can hold
// each other in any tension, and would keep it for ever. Where that shortens the step, it decays.
double warm_start_joint_weight(const Coupled *solver, const JointSim *joint);
