// Brings one island's problem within the stated tolerance, by sweeps and Newton rounds.
#pragma once

#include "physics/constraint/newton.h"
#include "physics/constraint/sweeps.h"

// Residuals, as shares of the problem's speed: the stated tolerance, and what a fine solve goes on
// to while that stays cheap.
#define TOLERANCE 1e-4
#define FINE_TOLERANCE 1e-9

// An island of more bodies than this would take hundreds of sweeps to reach that, in every step, so
// it has a wider tolerance.
enum { LARGE_ISLAND = 200 };
#define LARGE_TOLERANCE 1e-2

// A crowd has more rows than this. Its tolerance is the lesser of two shares: of the problem's
// speed, and of the least speed. In a crash that would be far too fine, so a third is its floor.
enum { CROWD_ROWS = 32 };
#define CROWD_TOLERANCE 5e-3
#define CROWD_SHARE_OF_MIN 0.1
#define CRASH_TOLERANCE 2e-3

typedef struct {
    double least_speed; // the problem's speed is taken as at least this, m/s
    bool fine;
    bool is_quick; // it takes few Newton steps, and a crowd has a wider tolerance
} Accuracy;

// Room to work in. A zeroed one is ready.
typedef struct {
    Sweeps sweeps;
    Newton newton;
    ARRAY(Vec3) best, last; // the impulses with the least residual, and those before this round
} Convergence;

// The problem must be prepared. Returns 0, or the residual if that is beyond the tolerance.
double converge(Convergence *convergence, Problem *problem, Accuracy accuracy);

void convergence_free(Convergence *convergence);
