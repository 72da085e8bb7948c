// Direct solve that improves the warm start. Gauss-Seidel converges very slowly on a tall stack's
// bending, or on a heavy body resting on a light one. So where an island's matrix is cheap to
// factor, the forces are first brought into equilibrium, with the loaded points as the active set.
#pragma once

#include "core/math/block_matrix.h"
#include "physics/solvers/sequential/contact_solver.h"

typedef struct {
    const ContactConstraint *constraint;
    ConstraintPoint *point;
    double stiffness; // kg; 0 for a point that is left as it is
    bool sticks;
    Vec3 delta; // of its impulse
} ActiveRow;

// Scratch memory. A zeroed one is empty.
typedef struct DirectSolver {
    BlockMatrix matrix;
    ARRAY(ActiveRow) rows;
    ARRAY(Twist) motions, deltas; // by body
    ARRAY(Vec6) vector;           // likewise
    ARRAY(Mat3) inertias;         // likewise
} DirectSolver;

// Returns the cost of one direct solve, in iterations, or INFINITY if that is over `max_cost`.
double direct_solver_begin(const ContactProblem *problem, DirectSolver *direct, double max_cost);

// Improves the forces of a step's contacts, or leaves them as they are.
void direct_solver_solve(const ContactProblem *problem, DirectSolver *direct);

void direct_solver_free(DirectSolver *direct);
