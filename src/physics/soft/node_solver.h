// Projected Gauss-Seidel on soft bodies' nodes, for contacts that move no rigid body: those between
// soft bodies, and with fixed or driven ones. A point's effective mass is the same in every
// direction, so each visit is exact, and needs neither proxy bodies nor a Jacobian.
#pragma once

#include "physics/soft/surface.h"

// Velocities are the second side's less the first's, and the impulse acts on the second.
typedef struct {
    Vec3 normal;   // from the first side toward the second
    Vec3 velocity; // the part of the relative velocity that comes from a rigid side, m/s
    double target; // the least separation speed, m/s
    double friction;
    Vec3 impulse; // the warm start, and then the result, N s
} NodeContact;

typedef struct {
    SoftNode *node;
    double weight, response; // signed; the latter is over the node's mass
} NodeTerm;

typedef struct {
    NodeContact contact;
    Vec3 shared; // the part of the impulse that the `unconstrained` velocities have had
    double mass;
    uint32_t first, count; // among the terms
} NodeRow;

// A zeroed one is empty.
typedef struct {
    ARRAY(NodeRow) rows; // in the order of adding
    ARRAY(NodeTerm) terms;
    Attachment scratch;
} NodeSolver;

static inline void node_solver_clear(NodeSolver *solver) {
    solver->rows.count = solver->terms.count = 0;
}

// A rigid side's body is NULL. It applies the warm start to the `unconstrained` velocities, so set
// those first, and the `solved` ones from them afterwards.
void node_solver_add(NodeSolver *solver, SoftBody *const bodies[2], const SurfacePoint sides[2],
                     NodeContact contact);

// Changes the `unconstrained` and `solved` velocities alike, so it may take turns with other
// constraints. It ends once a sweep changes no speed by more than `tolerance`, or after a limited
// number. Returns whether the first sweep did change one by more.
bool node_solver_solve(NodeSolver *solver, double tolerance);

// The separation speed that the `solved` velocities give, m/s.
double node_solver_speed(const NodeSolver *solver, const NodeRow *row);

void node_solver_free(NodeSolver *solver);
