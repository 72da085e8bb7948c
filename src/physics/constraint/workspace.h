// What the solver's back ends share: the order of the constraints, and scratch memory.
#pragma once

#include "core/math/block_matrix.h"
#include "physics/constraint/graph_coloring.h"
#include "physics/constraint/solver.h"

// Powers of two that bring a problem's masses and speeds near 1, so that their squares fit floats.
typedef struct {
    double mass, speed;
} SolverUnits;

typedef enum { NEWTON_UNTRIED, NEWTON_READY, NEWTON_TOO_COSTLY } NewtonState;

struct SolverWorkspace {
    Schedule schedule;
    Bytes bodies; // the kernel's
    NewtonState newton_state;
    BlockMatrix matrix;
    ARRAY(double) newton_rows;
    ARRAY(Vec6) newton_bodies;
};

// One solve.
typedef struct {
    SolverWorkspace *workspace;
    const ConstraintProblem *problem;
    SolveBudget budget;
    Pool *pool;
    SolverUnits units;
    int max_sweeps;
    // The fraction of their changes that the forces keep if it does not converge.
    double unconverged_weight;
} SolveJob;

typedef SolveResult SolveKernel(const SolveJob *job);

// Sweeps in doubles, and then takes Newton steps if the matrix is ready or can be made so.
SolveKernel newton_solve;

// Symbolic factorisation, once for each schedule. Returns whether Newton steps are cheap enough.
bool newton_prepare(const SolveJob *job);
