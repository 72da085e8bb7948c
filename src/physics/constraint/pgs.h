// Projected Gauss-Seidel (PGS) over a problem's rows. It is cheap, but carries a load only slowly
// through tall stacks or from heavy bodies to light ones.
#pragma once

#include "physics/constraint/problem.h"

// Scratch memory. A zeroed one is ready.
typedef struct {
    ARRAY(Vec3) deltas, directions;       // by row
    ARRAY(Twist) starts, body_directions; // by body
} PgsSolver;

// Plain iterations, which stay stable even if the problem has no solution.
void pgs_relax(PgsSolver *pgs, ConstraintProblem *problem, int count);

// Accelerated iterations, until the residual is at most `target` or `max_iterations` are done.
// Returns the residual.
double pgs_solve(PgsSolver *pgs, ConstraintProblem *problem, double target, int max_iterations);

void pgs_free(PgsSolver *pgs);
