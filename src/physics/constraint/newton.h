// The method of multipliers, with a semismooth Newton method inside. A round puts a stiff spring in
// each row, preloaded with the row's impulse and held to the row's limits, and finds the motions at
// which the springs balance the bodies' inertia. What they bear there is the next estimate of the
// impulses. A Newton step takes in the whole island, so height and mass ratios hardly slow it.
#pragma once

#include "core/math/block_matrix.h"
#include "physics/constraint/penalty.h"

enum { NEWTON_MAX_STEPS = 12 }; // in a round

// Room to work in. A zeroed one is ready.
typedef struct {
    BlockMatrix matrix;
    ARRAY(Spring) springs;      // by row
    ARRAY(Mat3) inertias;       // by body, like the rest
    ARRAY(Twist) imbalances;    // the springs' impulses less the change of momentum
    ARRAY(BlockVector) strides; // the Newton step
} Newton;

// Readies it for a problem, unless a step would need more than `most` block products.
bool newton_plan(Newton *newton, const Problem *problem, double most);

// One round, from the bodies' present motions, with springs of `stiffness` times their rows'
// masses, until every body is in balance to `goal` m/s. Returns the number of steps, which is
// NEWTON_MAX_STEPS if it failed.
int newton_round(Newton *newton, Problem *problem, double stiffness, double goal);

void newton_free(Newton *newton);
