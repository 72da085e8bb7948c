// Adaptive time step, from the bodies' sizes and speeds and from gravity.
#include "physics/solvers/sequential/sequential.h"

// Steps in the time scale on which the smallest body falls and topples.
#define STEPS_PER_FALL 25
#define MIN_STEPS_PER_FALL 5

// Steps are cheap with fewer bodies than this, and those are the scenes that get measured closely.
#define FEW_BODIES 100

// A large scene that has mostly come to rest accelerates little, so its time scale is longer.
static double step_for_gravity(const Sequential *solver) {
    const StepStats *stats = &solver->stats;
    if (solver->steps_taken == 0 || isinf(solver->fall_time))
        return solver->fall_time / STEPS_PER_FALL;
    double fraction =
        scalar_max(stats->acceleration_sum / solver->world->gravity, FEW_BODIES / 4.0) /
        (double)stats->awake;
    return solver->fall_time /
           scalar_clamp(STEPS_PER_FALL * sqrt(fraction), MIN_STEPS_PER_FALL, STEPS_PER_FALL);
}

// Impacts are exact at any step, but long paths cross many others, which makes many pairs. So a
// body goes about its own size in a step, or further for as long as pairs stay few.
static double step_for_pair_count(Sequential *solver) {
    const World *world = solver->world;
    if (solver->stats.speed_sum == 0)
        return INFINITY;
    double count = (double)world->moving.count, tick = world->tick_end - world->tick_start;
    double size_time = solver->stats.size_sum / solver->stats.speed_sum;
    double growth =
        scalar_clamp(2 * count / (double)(world->broad_phase.pairs.count + 1), 0.5, 1.25);
    solver->stride = scalar_max(scalar_min(solver->stride * growth, tick / size_time), 1);
    return scalar_max(solver->stride * size_time, tick / count);
}

// A sphere with any restitution leaves what it hits, but a box or an inelastic sphere may stay.
static bool may_persist(const Sequential *solver, const Pair *pair) {
    const BodyPath *path_a = &solver->paths[pair->a], *path_b = &solver->paths[pair->b];
    if (path_a->is_inelastic && path_b->is_inelastic)
        return true;
    if (path_a->is_sphere || path_b->is_sphere)
        return false;
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    return a->collider.shape.kind != SHAPE_SPHERE && b->collider.shape.kind != SHAPE_SPHERE;
}

typedef struct {
    double speed, size; // m/s, m
} RelativeMotion;

static RelativeMotion relative_motion(const Sequential *solver, const Pair *pair) {
    const BodyPath *path_a = &solver->paths[pair->a], *path_b = &solver->paths[pair->b];
    if (path_a->is_sphere && path_b->is_sphere)
        return (RelativeMotion){vec3_distance(path_a->velocity, path_b->velocity),
                                scalar_min(path_a->size, path_b->size)};
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    Twist motion_a = a->motion, motion_b = b->motion;
    if ((pair->flags & PAIR_HAS_POINTS) &&
        (isinf(a->size) || isinf(b->size))) // a plane really is flat
        motion_a.velocity = motion_b.velocity;
    return (RelativeMotion){closing_speed(a, motion_a, b, motion_b),
                            scalar_min(rigid_body_is_fixed(a) ? INFINITY : a->size,
                                       rigid_body_is_fixed(b) ? INFINITY : b->size)};
}

// Persistent contacts are linearised for a step, so their bodies must not move far in one.
static void limit_for_contacts(void *state, PoolRange range) {
    const Sequential *solver = state;
    const World *world = solver->world;
    double travel =
        MAX_STEP_TRAVEL * scalar_clamp((double)world->moving.count / FEW_BODIES, 0.1, 1);
    double step = solver->step, contact_speed = 0;
    for (size_t i = range.first; i < range.end; i++) {
        Pair *pair = pair_at(solver, i);
        pair->flags &= ~(uint32_t)PAIR_STEP_FLAGS;
        bool has_points = pair->flags & PAIR_HAS_POINTS;
        bool persistent = has_points || pair_skips_toi(solver, pair);
        if (!pair_is_active(solver, pair) || !(persistent || may_persist(solver, pair)))
            continue;
        RelativeMotion relative = relative_motion(solver, pair);
        double max_travel = travel * relative.size;
        if (relative.speed * step > max_travel && !has_points)
            max_travel = scalar_max(max_travel, world_separation(world, pair));
        if (relative.speed * step > max_travel)
            step = max_travel / relative.speed;
        if (persistent)
            contact_speed = scalar_max(contact_speed, relative.speed);
    }
    solver->outputs.items[range.index].step = step;
    solver->outputs.items[range.index].contact_speed = contact_speed;
}

bool sequential_choose_step(Sequential *solver, double remaining) {
    World *world = solver->world;
    double min_step = world_min_step(world);
    double limit = scalar_min(step_for_gravity(solver), step_for_pair_count(solver));
    limit = solver->step = scalar_min(scalar_max(limit, min_step), remaining);
    world_update_pairs(world, limit);
    solver->contact_speed = 0;
    if (solver->may_persist || solver->has_persistent) {
        size_t tasks = sequential_parallel_for(solver, world->broad_phase.pairs.count,
                                               PAIRS_PER_TASK, limit_for_contacts);
        for (const TaskOutput *output = solver->outputs.items; tasks--; output++) {
            limit = scalar_min(limit, output->step);
            solver->contact_speed = scalar_max(solver->contact_speed, output->contact_speed);
        }
    }
    double steps = count_steps(remaining, scalar_max(limit, min_step));
    solver->step = remaining / steps;
    return steps == 1;
}
