// Drives one island's problem to the stated tolerance, by projected Gauss-Seidel (PGS) iterations
// and Newton rounds.
#pragma once

#include "physics/constraint/newton.h"
#include "physics/constraint/pgs.h"

// Residuals, as fractions of the problem's speed: the stated tolerance, and what a fine solve goes
// on to while that stays cheap.
#define TOLERANCE 1e-4
#define FINE_TOLERANCE 1e-9

// An island of more bodies than this would take hundreds of iterations to reach that, in every
// step, so it has a wider tolerance.
enum { LARGE_ISLAND = 200 };
#define LARGE_TOLERANCE 1e-2

// A pile has more rows than this. Its tolerance is the smaller of two fractions: of the problem's
// speed, and of `min_speed`. In a crash that would be far too fine, so a third is its floor.
enum { PILE_ROWS = 32 };
#define PILE_TOLERANCE 5e-3
#define PILE_FRACTION_OF_MIN 0.1
#define CRASH_TOLERANCE 2e-3

typedef struct {
    double min_speed; // the problem's speed is taken as at least this, m/s
    bool fine;
    bool is_quick; // it takes few Newton steps, and a pile has a wider tolerance
} SolveAccuracy;

// Scratch memory. A zeroed one is ready.
typedef struct {
    PgsSolver pgs;
    NewtonSolver newton;
    ARRAY(Vec3) best, last; // impulses: with the smallest residual, and before this round
} ConvergenceWorkspace;

// The problem must be prepared. Returns 0, or the residual if that is beyond the tolerance.
double converge(ConvergenceWorkspace *workspace, ConstraintProblem *problem,
                SolveAccuracy accuracy);

void convergence_workspace_free(ConvergenceWorkspace *workspace);
