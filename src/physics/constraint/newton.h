// Augmented Lagrangian (method of multipliers), with a semismooth Newton method inside. A round
// puts a stiff penalty spring in each row, preloaded with the row's impulse and clamped to the
// row's limits, and finds the velocities at which the springs balance the bodies' inertia. Their
// impulses there are the next estimate of the multipliers. A Newton step takes in the whole island,
// so stack height and mass ratios hardly slow it.
#pragma once

#include "core/math/block_matrix.h"
#include "physics/constraint/penalty.h"

enum { NEWTON_MAX_STEPS = 12 }; // in a round

// Scratch memory. A zeroed one is ready.
typedef struct {
    BlockMatrix matrix;
    ARRAY(Penalty) penalties; // by row
    ARRAY(Mat3) inertias;     // by body, like the rest
    ARRAY(Twist) residuals;   // the penalties' impulses less the change of momentum
    ARRAY(Vec6) direction;    // the Newton step
} NewtonSolver;

// Symbolic factorisation. Fails if a step would need more than `max_products` block products.
bool newton_analyze(NewtonSolver *newton, const ConstraintProblem *problem, double max_products);

// One round, from the bodies' present velocities, with penalties of `stiffness` times their rows'
// effective masses, until every body's residual is under `target` m/s. Returns the number of steps,
// which is NEWTON_MAX_STEPS if it failed.
int newton_round(NewtonSolver *newton, ConstraintProblem *problem, double stiffness, double target);

void newton_free(NewtonSolver *newton);
