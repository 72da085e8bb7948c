// Gauss-Seidel sweeps over a problem's rows. They are cheap, but carry a load only slowly through
// tall stacks or from heavy bodies to light ones.
#pragma once

#include "physics/constraint/problem.h"

// Room to work in. A zeroed one is ready.
typedef struct {
    ARRAY(Vec3) changes, headings; // by row
    ARRAY(Twist) starts, drifts;   // by body
} Sweeps;

// Plain sweeps, which stay calm even if the problem has no solution.
void sweeps_relax(Sweeps *sweeps, Problem *problem, int count);

// Accelerated sweeps, until the residual is at most `goal` or `most` are done. Returns the
// residual.
double sweeps_solve(Sweeps *sweeps, Problem *problem, double goal, int most);

void sweeps_free(Sweeps *sweeps);
