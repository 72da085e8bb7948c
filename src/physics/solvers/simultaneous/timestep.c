// Adaptive time step. Contacts are linearised within one, and islands taken as independent, so
// bodies that could touch must not move far.
#include "physics/solvers/simultaneous/simultaneous.h"

// Steps in sqrt(size / gravity), the time in which the smallest body topples.
#define STEPS_PER_FALL 25

// With fewer bodies than this, steps are cheap, so curved motion gets more of them.
#define MANY_BODIES 150

// Long steps make many pairs, so each is at most twice the last. The first moves no body by more
// than its own size.
static double limit_from_bodies(const Simultaneous *solver) {
    const World *world = solver->world;
    double limit = solver->step_limit > 0 ? 2 * solver->step_limit : INFINITY;
    for (size_t i = 0; i < world->moving.count; i++) {
        const RigidBody *body = body_at(solver, world->moving.items[i]);
        if (solver->sims[world->moving.items[i]].asleep)
            continue;
        if (world->gravity > 0)
            limit = scalar_min(limit, sqrt(body->size / world->gravity) / STEPS_PER_FALL);
        if (solver->step_limit == 0 && !vec3_is_zero(body->motion.velocity))
            limit = scalar_min(limit, body->size / vec3_length(body->motion.velocity));
    }
    return limit;
}

static double max_approach_speed(const RigidBody *a, const RigidBody *b) {
    Vec3 velocity = vec3_sub(b->motion.velocity, a->motion.velocity);
    const RigidBody *larger = a->size > b->size ? a : b;
    double speed = vec3_length(velocity);
    if (larger->collider.shape.kind == SHAPE_PLANE)
        speed = fabs(quat_unrotate(larger->collider.pose.orientation, velocity).y);
    return speed + a->sweep_radius * vec3_length(a->motion.spin) +
           b->sweep_radius * vec3_length(b->motion.spin);
}

static double allowed_travel(const Simultaneous *solver, const Pair *pair) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    bool curved = solver->sims[pair->a].supported || solver->sims[pair->b].supported ||
                  rigid_body_is_moving_nonsphere(a) || rigid_body_is_moving_nonsphere(b);
    double fraction =
        curved ? scalar_clamp((double)solver->world->moving.count / MANY_BODIES, 0.05, 1) : 1;
    return fraction * MAX_TRAVEL * moving_size(a, b);
}

static double limit_from_pairs(Simultaneous *solver, double limit) {
    const World *world = solver->world;
    double fall_speed = world->gravity * limit;
    ARRAY_RESIZE(solver->pair_bounds, world->broad_phase.pairs.count);
    for (size_t i = 0; i < world->broad_phase.pairs.count; i++) {
        const Pair *pair = &world->broad_phase.pairs.items[i];
        PairBounds *bounds = &solver->pair_bounds.items[i];
        *bounds = (PairBounds){.separation = NAN, .speed = fall_speed};
        if (!world_pair_collides(solver->world, pair) ||
            (solver->sims[pair->a].asleep && solver->sims[pair->b].asleep))
            continue;
        bounds->separation = world_separation(world, pair);
        bounds->speed += max_approach_speed(body_at(solver, pair->a), body_at(solver, pair->b));
        double max_travel = scalar_max(bounds->separation, allowed_travel(solver, pair));
        if (bounds->speed * limit > max_travel)
            limit = max_travel / bounds->speed;
    }
    return limit;
}

bool simultaneous_choose_step(Simultaneous *solver, double remaining) {
    World *world = solver->world;
    double tick = world->tick_end - world->tick_start, min_step = world_min_step(world);
    double limit = scalar_clamp(limit_from_bodies(solver), min_step, tick);
    world_update_pairs(world, scalar_min(limit, remaining));
    solver->step_limit = scalar_max(limit_from_pairs(solver, limit), min_step);
    double steps = count_steps(remaining, solver->step_limit);
    solver->step = remaining / steps;
    solver->max_approach = 0;
    for (size_t i = 0; i < solver->pair_bounds.count; i++) {
        PairBounds bounds = solver->pair_bounds.items[i];
        if (bounds.separation <= bounds.speed * solver->step)
            solver->max_approach = scalar_max(solver->max_approach, bounds.speed);
    }
    return steps == 1;
}
