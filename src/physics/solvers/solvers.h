// The solvers, each defined in a folder here. `physics.solver` in a scene chooses among them.
#pragma once

#include "physics/dynamics/solver.h"

// sequential/: the default. Time-of-impact events, and projected Gauss-Seidel for resting contact.
extern const Solver SEQUENTIAL_SOLVER;

// coupled/: takes the default's place in scenes with joints, soft bodies or further shapes.
extern const Solver COUPLED_SOLVER;

// simultaneous/: all of an island's contacts and impacts as one complementarity problem.
extern const Solver SIMULTANEOUS_SOLVER;

// level_set/: impulses at point samples, with repulsion springs, and with shock propagation too.
extern const Solver REPULSION_SOLVER, SHOCK_SOLVER;
