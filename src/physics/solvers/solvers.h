// The solvers, each defined in a folder here. `physics.solver` in a scene chooses among them.
#pragma once

#include "physics/dynamics/solver.h"

// ../engine: `sequential`, the default, and `simultaneous`.
extern const Solver ENGINE_SOLVER;

// level_set/: impulses at point samples, with repulsion springs, and with shock propagation too.
extern const Solver REPULSION_SOLVER, SHOCK_SOLVER;
