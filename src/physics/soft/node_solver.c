// Projected Gauss-Seidel sweeps over contacts that act on soft bodies' nodes alone.
#include "physics/soft/node_solver.h"

// Contacts are coupled only where they share nodes, so even a heap converges in few.
enum { MAX_SWEEPS = 12 };

#define FOR_EACH_TERM(term, solver, row)                                                           \
    for (const NodeTerm *(term) = (solver)->terms.items + (row)->first,                            \
                        *end_ = (term) + (row)->count;                                             \
         (term) < end_; (term)++)

void node_solver_add(NodeSolver *solver, SoftBody *const bodies[2], const SurfacePoint sides[2],
                     NodeContact contact) {
    uint32_t first = (uint32_t)solver->terms.count;
    double inverse_mass = 0;
    for (int side = 0; side < 2; side++) {
        solver->scratch.count = 0;
        if (bodies[side])
            soft_surface_add_weights(bodies[side], &sides[side], &solver->scratch);
        for (size_t i = 0; bodies[side] && i < solver->scratch.count; i++) {
            SoftNode *node = &bodies[side]->nodes[solver->scratch.items[i].node];
            double weight =
                side ? solver->scratch.items[i].weight : -solver->scratch.items[i].weight;
            double response = weight * node->inverse_mass;
            ARRAY_PUSH(solver->terms, (NodeTerm){node, weight, response});
            node->unconstrained = vec3_add_scaled(node->unconstrained, contact.impulse, response);
            inverse_mass += weight * response;
        }
    }
    ARRAY_PUSH(solver->rows, (NodeRow){contact, contact.impulse, 1 / inverse_mass, first,
                                       (uint32_t)solver->terms.count - first});
}

static inline Vec3 row_velocity(const NodeSolver *solver, const NodeRow *row) {
    Vec3 velocity = row->contact.velocity;
    FOR_EACH_TERM(term, solver, row)
    velocity = vec3_add_scaled(velocity, term->node->solved, term->weight);
    return velocity;
}

double node_solver_speed(const NodeSolver *solver, const NodeRow *row) {
    return vec3_dot(row_velocity(solver, row), row->contact.normal);
}

// Returns whether it changed the velocity by more than the tolerance.
static inline bool solve_row(const NodeSolver *solver, NodeRow *row, double tolerance) {
    NodeContact *contact = &row->contact;
    Vec3 stopping = vec3_add_scaled(contact->impulse, row_velocity(solver, row), -row->mass);
    double along = vec3_dot(stopping, contact->normal), push = along + contact->target * row->mass;
    Vec3 impulse = {0};
    if (push > 0) {
        Vec3 tangent = vec3_add_scaled(stopping, contact->normal, -along);
        double limit = contact->friction * push, squared = vec3_dot(tangent, tangent);
        if (squared > limit * limit)
            tangent = vec3_scale(tangent, limit / sqrt(squared));
        impulse = vec3_add_scaled(tangent, contact->normal, push);
    } else if (vec3_is_zero(contact->impulse)) {
        return false;
    }
    Vec3 change = vec3_sub(impulse, contact->impulse);
    contact->impulse = impulse;
    FOR_EACH_TERM(term, solver, row)
    term->node->solved = vec3_add_scaled(term->node->solved, change, term->response);
    return vec3_dot(change, change) > tolerance * tolerance * row->mass * row->mass;
}

bool node_solver_solve(NodeSolver *solver, double tolerance) {
    int sweeps = 0;
    for (bool changed = true; changed && sweeps < MAX_SWEEPS; sweeps++) {
        changed = false;
        for (size_t i = 0; i < solver->rows.count; i++)
            changed |= solve_row(solver, &solver->rows.items[i], tolerance);
    }
    for (size_t i = 0; i < solver->rows.count; i++) {
        NodeRow *row = &solver->rows.items[i];
        Vec3 change = vec3_sub(row->contact.impulse, row->shared);
        row->shared = row->contact.impulse;
        FOR_EACH_TERM(term, solver, row)
        term->node->unconstrained =
            vec3_add_scaled(term->node->unconstrained, change, term->response);
    }
    return sweeps > 1;
}

void node_solver_free(NodeSolver *solver) {
    free(solver->rows.items);
    free(solver->terms.items);
    free(solver->scratch.items);
    *solver = (NodeSolver){0};
}
