// Solves a constraint problem with the back end that suits it: projected Gauss-Seidel (PGS) sweeps
// in doubles or, for many constraints, in SIMD floats; and Newton steps for what those converge on
// slowly, such as chains, tall stacks and large mass ratios.
#pragma once

#include "core/base/cpu.h"
#include "physics/constraint/constraint.h"

// Speeds are in m/s.
typedef struct {
    double tolerance;    // a solve ends once no row is further than this from its conditions
    int iterations;      // after so many sweeps, it ends at the next instead
    double max_residual; //
    // Newton steps are taken if each needs no more block products than this for each constraint.
    double newton_products;
    int newton_steps;
    bool in_doubles;
    double polish;  // once Newton steps are taken, they go on to this fraction of the tolerance
    bool in_floats; // at far greater ratios of mass, where a very light body need not be exact
} SolveBudget;

typedef struct {
    double residual; // m/s
    bool converged;
    // Going a fraction s of the way to the result adds slope s + curvature s^2 / 2 to the kinetic
    // energy, J.
    double slope, curvature;
    double rounding; // the margin that such sums need, as a fraction; negative if they may overlook
                     // some
} SolveResult;

// Scratch memory, and the order of a problem's constraints.
typedef struct SolverWorkspace SolverWorkspace;

SolverWorkspace *solver_workspace_create(void);
void solver_workspace_destroy(SolverWorkspace *workspace);

// Call it whenever the problem's links have changed.
void solver_schedule(SolverWorkspace *workspace, const ConstraintProblem *problem, Pool *pool);

// Leaves out of the order the links that are now off.
void solver_drop_links(SolverWorkspace *workspace, const ConstraintProblem *problem, Pool *pool);

// Whether a solve since then has found Newton steps too costly.
bool solver_refused_newton(const SolverWorkspace *workspace);

// Sets the bodies' motions, and the constraints' forces of the problem's kind.
SolveResult solver_solve(SolverWorkspace *workspace, const ConstraintProblem *problem,
                         SolveBudget budget, Cpu cpu);
