// Solves a problem island by island, with an active set. An island is a set of bodies joined by
// rows that may bear load; rows across open gaps stay inactive until a solution violates them.
#pragma once

#include "physics/constraint/converge.h"

// Scratch memory. A zeroed one is ready.
typedef struct {
    Bytes active;       // by row
    Indices next;       // by row: the next one of its island
    Indices roots;      // by body, like the next three
    Indices first_rows; // the first row of the island that has this root
    Indices slots;      // its index in the island's own problem
    Bytes changed;      // whether it has a newly active row; for a root, whether its island has
    Indices members;
    ConstraintProblem island;
    ARRAY(RowLimits) bounds; // by the island's row
    ConvergenceWorkspace workspace;
} IslandSolver;

// Sets the impulses and velocities. Returns 0, or the worst residual that is beyond the tolerance.
double island_solver_solve(IslandSolver *solver, ConstraintProblem *problem,
                           SolveAccuracy accuracy);

void island_solver_free(IslandSolver *solver);
