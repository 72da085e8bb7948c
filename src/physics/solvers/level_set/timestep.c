// Chooses the length of each step. The method is first order, so this sets its accuracy.
#include "physics/solvers/level_set/level_set.h"

// For a crowd. Steps are cheap with few bodies, and those are the scenes that get measured closely,
// so they get finer ones.
#define CROWD 100
#define STEPS_PER_FALL 150 // in sqrt(size / gravity) of the smallest body
#define TRAVEL 0.2
#define SWEEPS 10

// With more bodies than this, the longest step grows again, to at most three times a crowd's.
#define THRONG 400

// The most that a box turns in a step, in radians for each unit of travel.
#define TURN 0.25

// With little or no gravity, this still gives the repulsion spring a time scale.
#define FEWEST_STEPS_IN_A_TICK 4

void level_set_choose_scales(LevelSet *solver) {
    const World *world = solver->world;
    double smallest = INFINITY, count = 0, tick = world->tick_end - world->tick_start;
    for (size_t i = 0; i < world->bodies.count; i++)
        if (!rigid_body_is_fixed(&world->bodies.items[i])) {
            smallest = scalar_min(smallest, world->bodies.items[i].size);
            count++;
        }
    double fineness = sqrt(CROWD / scalar_clamp(count, 1, CROWD));
    double coarseness = sqrt(scalar_clamp(count / THRONG, 1, 9));
    double fall = world->gravity > 0 ? sqrt(smallest / world->gravity) : INFINITY;
    solver->longest_step = scalar_clamp(fall * coarseness / (STEPS_PER_FALL * fineness),
                                        world_shortest_step(world), tick / FEWEST_STEPS_IN_A_TICK);
    solver->travel = TRAVEL / (fineness * fineness);
    solver->sweeps = (int)(SWEEPS * sqrt(fineness));
}

double fastest_speed(const World *world) {
    double square = 0;
    for (size_t i = 0; i < world->moving.count; i++) {
        Vec3 velocity = world->bodies.items[world->moving.items[i]].motion.velocity;
        square = scalar_max(square, vec3_dot(velocity, velocity));
    }
    return sqrt(square);
}

double closing_speed_bound(const RigidBody *a, const RigidBody *b) {
    Vec3 drift = vec3_sub(b->motion.velocity, a->motion.velocity);
    const RigidBody *plane = isinf(a->size) ? a : isinf(b->size) ? b : NULL;
    double speed =
        plane ? fabs(vec3_dot(drift, quat_rotate(plane->collider.pose.orientation, PLANE_NORMAL)))
              : vec3_length(drift);
    return speed + a->lever * vec3_length(a->motion.spin) + b->lever * vec3_length(b->motion.spin);
}

double room_to_move(const LevelSet *solver, const RigidBody *a, const RigidBody *b) {
    if (a->collider.shape.kind == SHAPE_SPHERE && b->collider.shape.kind == SHAPE_SPHERE)
        return solver->travel * (a->size + b->size) / 2;
    return solver->travel * scalar_min(rigid_body_is_fixed(a) ? INFINITY : a->thickness,
                                       rigid_body_is_fixed(b) ? INFINITY : b->thickness);
}

static bool may_collide(const LevelSet *solver, const Pair *pair) {
    return (is_active(solver, pair->a) || is_active(solver, pair->b)) &&
           world_pair_collides(solver->world, pair);
}

// Shortens the step so that distant bodies stop short of each other, and near ones move little. It
// wakes the sleepers that are about to be reached, whose own pairs then need a look.
static double limit_by_pairs(LevelSet *solver, double step) {
    const World *world = solver->world;
    ARRAY_RESIZE(solver->separations, world->broad.pairs.count);
    double *separations = solver->separations.items;
    for (size_t i = 0; i < world->broad.pairs.count; i++)
        separations[i] = INFINITY;
    for (bool woke = true; woke;) {
        woke = false;
        for (size_t i = 0; i < world->broad.pairs.count; i++) {
            const Pair *pair = &world->broad.pairs.items[i];
            if (isfinite(separations[i]) || !may_collide(solver, pair))
                continue;
            const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
            separations[i] = world_separation(world, pair);
            double speed = closing_speed_bound(a, b), near = room_to_move(solver, a, b);
            double room = scalar_max(near, 0.9 * separations[i]);
            if (speed * step > room)
                step = room / speed;
            uint32_t sleeper = solver->sleepers[pair->a].asleep ? pair->a : pair->b;
            if (solver->sleepers[sleeper].asleep &&
                separations[i] < watch_distance(a, b) / 2 + scalar_min(speed * step, near)) {
                level_set_wake(solver, sleeper);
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
        double spin = body->lever > 0 ? vec3_length(body->motion.spin) : 0;
        if (spin * step > TURN * solver->travel)
            step = TURN * solver->travel / spin;
    }
    return step;
}

bool level_set_plan_step(LevelSet *solver, double left) {
    World *world = solver->world;
    double shortest = world_shortest_step(world);
    double limit = scalar_max(limit_by_spins(solver, solver->longest_step), shortest);
    world_find_pairs(world, limit);
    limit = limit_by_pairs(solver, limit);
    if (limit < shortest)
        world_note_unsolved(solver->world, solver->step_start, fastest_speed(world));
    double steps = count_steps(left, scalar_max(limit, shortest));
    solver->step = left / steps;
    return steps == 1;
}
