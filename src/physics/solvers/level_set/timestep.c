// Adaptive time step. Lasting contact is first order in it, so this sets the accuracy.
#include "physics/solvers/level_set/level_set.h"

#define STEPS_PER_FALL 160 // in sqrt(size / gravity) of the smallest body

// How far near bodies may close in a step, in their `min_extent`s, and how far a box rotates, rad.
#define TRAVEL 0.2
#define MAX_ROTATION 0.05

// With little or no gravity, this still gives the repulsion spring a time scale.
#define MIN_STEPS_PER_TICK 4

double level_set_max_step(const World *world) {
    double min_size = INFINITY, tick = world->tick_end - world->tick_start;
    for (size_t i = 0; i < world->bodies.count; i++)
        if (!rigid_body_is_fixed(&world->bodies.items[i]))
            min_size = scalar_min(min_size, world->bodies.items[i].size);
    double fall = world->gravity > 0 ? sqrt(min_size / world->gravity) : INFINITY;
    return scalar_clamp(fall / STEPS_PER_FALL, world_min_step(world), tick / MIN_STEPS_PER_TICK);
}

double level_set_max_speed(const World *world) {
    double max_squared = 0;
    for (size_t i = 0; i < world->moving.count; i++) {
        Vec3 velocity = world->bodies.items[world->moving.items[i]].motion.velocity;
        max_squared = scalar_max(max_squared, vec3_dot(velocity, velocity));
    }
    return sqrt(max_squared);
}

double level_set_closing_speed(const RigidBody *a, const RigidBody *b) {
    Vec3 velocity = vec3_sub(b->motion.velocity, a->motion.velocity);
    const RigidBody *plane = isinf(a->size) ? a : isinf(b->size) ? b : NULL;
    double speed =
        plane
            ? fabs(vec3_dot(velocity, quat_rotate(plane->collider.pose.orientation, PLANE_NORMAL)))
            : vec3_length(velocity);
    return speed + a->sweep_radius * vec3_length(a->motion.spin) +
           b->sweep_radius * vec3_length(b->motion.spin);
}

double level_set_max_travel(const RigidBody *a, const RigidBody *b) {
    if (a->collider.shape.kind == SHAPE_SPHERE && b->collider.shape.kind == SHAPE_SPHERE)
        return TRAVEL * (a->size + b->size) / 2;
    return TRAVEL * scalar_min(rigid_body_is_fixed(a) ? INFINITY : a->min_extent,
                               rigid_body_is_fixed(b) ? INFINITY : b->min_extent);
}

static bool may_collide(const LevelSet *solver, const Pair *pair) {
    return (is_active(solver, pair->a) || is_active(solver, pair->b)) &&
           world_pair_collides(solver->world, pair);
}

// Shortens the step so that distant bodies stop short of each other, and near ones move little. It
// wakes the sleeping bodies that are about to be reached, whose own pairs then need a look.
static double limit_by_pairs(LevelSet *solver, double step) {
    const World *world = solver->world;
    ARRAY_RESIZE(solver->separations, world->broad_phase.pairs.count);
    double *separations = solver->separations.items;
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++)
        separations[i] = INFINITY;
    for (bool woke = true; woke;) {
        woke = false;
        for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
            const Pair *pair = &world->broad_phase.pairs.items[i];
            if (isfinite(separations[i]) || !may_collide(solver, pair))
                continue;
            const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
            separations[i] = world_separation(world, pair);
            double speed = level_set_closing_speed(a, b), min_travel = level_set_max_travel(a, b);
            double max_travel = scalar_max(min_travel, 0.9 * separations[i]);
            if (speed * step > max_travel)
                step = max_travel / speed;
            uint32_t sleeping = solver->sleep_states[pair->a].asleep ? pair->a : pair->b;
            if (solver->sleep_states[sleeping].asleep &&
                separations[i] <
                    proximity_margin(a, b) / 2 + scalar_min(speed * step, min_travel)) {
                level_set_wake(solver, sleeping);
                woke = true;
            }
        }
    }
    return step;
}

static double limit_by_spins(const LevelSet *solver, double step) {
    const World *world = solver->world;
    for (size_t i = 0; i < world->moving.count; i++) {
        const RigidBody *body = &world->bodies.items[world->moving.items[i]];
        double spin = body->sweep_radius > 0 ? vec3_length(body->motion.spin) : 0;
        if (spin * step > MAX_ROTATION)
            step = MAX_ROTATION / spin;
    }
    return step;
}

bool level_set_choose_step(LevelSet *solver, double remaining) {
    World *world = solver->world;
    double min_step = world_min_step(world);
    double limit = scalar_max(limit_by_spins(solver, solver->max_step), min_step);
    world_update_pairs(world, limit);
    limit = limit_by_pairs(solver, limit);
    if (limit < min_step)
        world_record_unconverged(solver->world, solver->step_start, level_set_max_speed(world));
    double steps = count_steps(remaining, scalar_max(limit, min_step));
    solver->step = remaining / steps;
    return steps == 1;
}
