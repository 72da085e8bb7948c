// Assembles an island and its contact points into a constraint problem.
#include "physics/solvers/simultaneous/simultaneous.h"

// With no more moving bodies than this, every solve is fine.
enum { SMALL_SCENE = 32 };

void assembly_begin(Simultaneous *solver, double fall_time) {
    problem_clear(&solver->problem);
    solver->sources.count = 0;
    for (size_t i = 0; i < solver->island.count; i++) {
        const RigidBody *body = body_at(solver, solver->island.items[i]);
        Twist falling = body->motion;
        falling.velocity =
            vec3_add_scaled(falling.velocity, solver->world->physics->gravity, fall_time);
        Mat3 inverse_inertia = rigid_body_inverse_inertia(body, body->collider.pose.orientation);
        ARRAY_PUSH(solver->problem.bodies,
                   (ProblemBody){body->inverse_mass, inverse_inertia, falling, falling});
    }
}

static bool has_angular_friction(const SimultaneousContact *contact) {
    return contact->material.rolling > 0 || contact->material.spinning > 0;
}

RowSource *assembly_add(Simultaneous *solver, SimultaneousContact *contact,
                        SimultaneousPoint *point, CachedForce warm_start, double duration) {
    const RigidBody *a = body_at(solver, contact->a), *b = body_at(solver, contact->b);
    ConstraintProblem *problem = &solver->problem;
    ARRAY_PUSH(solver->sources, (RowSource){contact, point, (uint32_t)problem->rows.count});
    ConstraintRow row = {
        .a = solver->sims[contact->a].slot,
        .b = solver->sims[contact->b].slot,
        .normal = contact->normal,
        .arm_a = vec3_sub(point->position, a->collider.pose.position),
        .arm_b = vec3_sub(point->position, b->collider.pose.position),
        .friction = contact->material.friction,
        .impulse = vec3_scale(warm_start.force, duration),
    };
    ARRAY_PUSH(problem->rows, row);
    if (has_angular_friction(contact)) {
        row.is_angular = true;
        row.radius = moving_size(a, b);
        row.friction = contact->material.rolling / row.radius;
        row.spin_friction = contact->material.spinning / row.radius;
        row.impulse =
            vec3_scale(warm_start.resistance, vec3_is_zero(warm_start.force) ? 0 : duration);
        ARRAY_PUSH(problem->rows, row);
    }
    return &solver->sources.items[solver->sources.count - 1];
}

double assembly_solve(Simultaneous *solver, bool fine) {
    const World *world = solver->world;
    SolveAccuracy accuracy = {world->gravity * solver->step,
                              fine || world->moving.count <= SMALL_SCENE};
    // Bodies that travel together have relative speeds that are only rounding.
    for (size_t i = 0; i < solver->island.count; i++) {
        const RigidBody *body = body_at(solver, solver->island.items[i]);
        double speed =
            vec3_length(body->motion.velocity) + body->size * vec3_length(body->motion.spin);
        accuracy.min_speed =
            scalar_max(accuracy.min_speed, 1e-4 * speed + 1e-8 * body->min_extent / solver->step);
    }
    return island_solver_solve(&solver->island_solver, &solver->problem, accuracy);
}

void assembly_report(Simultaneous *solver, double residual) {
    if (residual != 0)
        world_record_unconverged(solver->world, solver->time, residual);
}

CachedForce assembly_force(const Simultaneous *solver, const RowSource *source, double duration) {
    const ConstraintRow *row = &solver->problem.rows.items[source->row];
    CachedForce cached = {.force = vec3_scale(row->impulse, 1 / duration)};
    if (has_angular_friction(source->contact))
        cached.resistance = vec3_scale(row[1].impulse, 1 / duration);
    return cached;
}
