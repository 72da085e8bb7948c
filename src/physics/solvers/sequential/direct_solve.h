// Sweeps find a tall stack's bending, or a heavy body's weight on a light one, only very slowly. So
// where an island's matrix is cheap to factor, the forces that they start from are first put
// into balance directly, taking the loaded points as seats.
#pragma once

#include "core/math/block_matrix.h"
#include "physics/solvers/sequential/impulses.h"

typedef struct {
    const Link *link;
    ContactPoint *point;
    double stiffness; // kg; 0 for a point that is left as it is
    bool sticks;
    Vec3 change; // of its impulse
} Seat;

// Memory that is reused. A zeroed one is empty.
typedef struct Balance {
    BlockMatrix matrix;
    ARRAY(Seat) seats;
    ARRAY(Twist) motions, changes; // by body
    ARRAY(BlockVector) vector;     // likewise
    ARRAY(Mat3) inertias;          // likewise
} Balance;

// Returns how many sweeps one balancing would cost, or INFINITY if that is over `most_cost`.
double balance_begin(const ImpulseProblem *problem, Balance *balance, double most_cost);

// Improves the forces of a step's contacts, or leaves them as they are.
void balance_forces(const ImpulseProblem *problem, Balance *balance);

void balance_free(Balance *balance);
