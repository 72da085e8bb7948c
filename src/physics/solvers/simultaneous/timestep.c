// The length of a step. Contacts are taken as flat within one, and groups as apart, so bodies that
// could meet must not move far.
#include "physics/solvers/simultaneous/simultaneous.h"

// Steps in sqrt(size / gravity), the time in which the smallest body topples.
#define STEPS_PER_TOPPLE 25

// With fewer bodies than this, steps are cheap, so curved motion gets more of them.
#define MANY_BODIES 150

// Long steps make many pairs, so each is at most twice the last. The first moves no body by more
// than its own size.
static double limit_from_bodies(const Simultaneous *solver) {
    const World *world = solver->world;
    double limit = solver->step_limit > 0 ? 2 * solver->step_limit : INFINITY;
    for (size_t i = 0; i < world->moving.count; i++) {
        const RigidBody *body = body_of(solver, world->moving.items[i]);
        if (solver->members[world->moving.items[i]].asleep)
            continue;
        if (world->gravity > 0)
            limit = scalar_min(limit, sqrt(body->size / world->gravity) / STEPS_PER_TOPPLE);
        if (solver->step_limit == 0 && !vec3_is_zero(body->motion.velocity))
            limit = scalar_min(limit, body->size / vec3_length(body->motion.velocity));
    }
    return limit;
}

static double fastest_approach(const RigidBody *a, const RigidBody *b) {
    Vec3 velocity = vec3_sub(b->motion.velocity, a->motion.velocity);
    const RigidBody *larger = a->size > b->size ? a : b;
    double speed = vec3_length(velocity);
    if (larger->collider.shape.kind == SHAPE_PLANE)
        speed = fabs(quat_unrotate(larger->collider.pose.orientation, velocity).y);
    return speed + a->lever * vec3_length(a->motion.spin) + b->lever * vec3_length(b->motion.spin);
}

static double allowed_travel(const Simultaneous *solver, const Pair *pair) {
    const RigidBody *a = body_of(solver, pair->a), *b = body_of(solver, pair->b);
    bool curved = solver->members[pair->a].held || solver->members[pair->b].held ||
                  has_corners(a) || has_corners(b);
    double share =
        curved ? scalar_clamp((double)solver->world->moving.count / MANY_BODIES, 0.05, 1) : 1;
    return share * MAX_TRAVEL * moving_size(a, b);
}

static double limit_from_pairs(Simultaneous *solver, double limit) {
    const World *world = solver->world;
    double fall_speed = world->gravity * limit;
    ARRAY_RESIZE(solver->approaches, world->broad.pairs.count);
    for (size_t i = 0; i < world->broad.pairs.count; i++) {
        const Pair *pair = &world->broad.pairs.items[i];
        Approach *approach = &solver->approaches.items[i];
        *approach = (Approach){.separation = NAN, .speed = fall_speed};
        if (!world_pair_collides(solver->world, pair) ||
            (solver->members[pair->a].asleep && solver->members[pair->b].asleep))
            continue;
        approach->separation = world_separation(world, pair);
        approach->speed += fastest_approach(body_of(solver, pair->a), body_of(solver, pair->b));
        double room = scalar_max(approach->separation, allowed_travel(solver, pair));
        if (approach->speed * limit > room)
            limit = room / approach->speed;
    }
    return limit;
}

bool steps_plan(Simultaneous *solver, double left) {
    World *world = solver->world;
    double tick = world->tick_end - world->tick_start, shortest = world_shortest_step(world);
    double limit = scalar_clamp(limit_from_bodies(solver), shortest, tick);
    world_find_pairs(world, scalar_min(limit, left));
    solver->step_limit = scalar_max(limit_from_pairs(solver, limit), shortest);
    double steps = count_steps(left, solver->step_limit);
    solver->step = left / steps;
    solver->fastest_approach = 0;
    for (size_t i = 0; i < solver->approaches.count; i++) {
        Approach approach = solver->approaches.items[i];
        if (approach.separation <= approach.speed * solver->step)
            solver->fastest_approach = scalar_max(solver->fastest_approach, approach.speed);
    }
    return steps == 1;
}
