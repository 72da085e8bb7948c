// Writes a group and its touches as a problem.
#include "physics/solvers/simultaneous/simultaneous.h"

// With no more moving bodies than this, every solve is fine.
enum { SMALL_SCENE = 32 };

void assembly_begin(Simultaneous *solver, double fall_time) {
    problem_clear(&solver->problem);
    solver->sources.count = 0;
    for (size_t i = 0; i < solver->group.count; i++) {
        const RigidBody *body = body_of(solver, solver->group.items[i]);
        Twist falling = body->motion;
        falling.velocity =
            vec3_add_scaled(falling.velocity, solver->world->physics->gravity, fall_time);
        Mat3 inverse_inertia = rigid_body_inverse_inertia(body, body->collider.pose.orientation);
        ARRAY_PUSH(solver->problem.bodies,
                   (ProblemBody){body->inverse_mass, inverse_inertia, falling, falling});
    }
}

static bool resists_turning(const Link *link) {
    return link->grip.rolling > 0 || link->grip.spinning > 0;
}

Source *assembly_add(Simultaneous *solver, Link *link, Touch *touch, Load guess, double duration) {
    const RigidBody *a = body_of(solver, link->a), *b = body_of(solver, link->b);
    Problem *problem = &solver->problem;
    ARRAY_PUSH(solver->sources, (Source){link, touch, (uint32_t)problem->rows.count});
    Row row = {
        .a = solver->members[link->a].place,
        .b = solver->members[link->b].place,
        .normal = link->normal,
        .arm_a = vec3_sub(touch->position, a->collider.pose.position),
        .arm_b = vec3_sub(touch->position, b->collider.pose.position),
        .friction = link->grip.friction,
        .impulse = vec3_scale(guess.force, duration),
    };
    ARRAY_PUSH(problem->rows, row);
    if (resists_turning(link)) {
        row.turns = true;
        row.radius = moving_size(a, b);
        row.friction = link->grip.rolling / row.radius;
        row.twist = link->grip.spinning / row.radius;
        row.impulse = vec3_scale(guess.resistance, vec3_is_zero(guess.force) ? 0 : duration);
        ARRAY_PUSH(problem->rows, row);
    }
    return &solver->sources.items[solver->sources.count - 1];
}

double assembly_solve(Simultaneous *solver, bool fine) {
    const World *world = solver->world;
    Accuracy accuracy = {world->gravity * solver->step, fine || world->moving.count <= SMALL_SCENE};
    // Bodies that travel together have relative speeds that are only rounding.
    for (size_t i = 0; i < solver->group.count; i++) {
        const RigidBody *body = body_of(solver, solver->group.items[i]);
        double speed =
            vec3_length(body->motion.velocity) + body->size * vec3_length(body->motion.spin);
        accuracy.least_speed =
            scalar_max(accuracy.least_speed, 1e-4 * speed + 1e-8 * body->thickness / solver->step);
    }
    return islands_converge(&solver->islands, &solver->problem, accuracy);
}

void assembly_report(Simultaneous *solver, double shortfall) {
    if (shortfall != 0)
        world_note_unsolved(solver->world, solver->time, shortfall);
}

Load assembly_load(const Simultaneous *solver, const Source *source, double duration) {
    const Row *row = &solver->problem.rows.items[source->row];
    Load load = {.force = vec3_scale(row->impulse, 1 / duration)};
    if (resists_turning(source->link))
        load.resistance = vec3_scale(row[1].impulse, 1 / duration);
    return load;
}
