#include "sim/solvers/sequential.h"

// A bounce is logged if ignoring it could misplace the body by this share of its size.
#define VISIBLE_BEND 0.05

double hits_noise_speed(const Sequential *solver, const Pair *pair) {
    const RigidBody *a = &solver->world->bodies.items[pair->a];
    const RigidBody *b = &solver->world->bodies.items[pair->b];
    double speeds =
        vec3_greatest(vec3_max(vec3_abs(a->motion.velocity), vec3_abs(b->motion.velocity)));
    return 1e-3 * solver->world->gravity * solver->step + 1e-10 * speeds +
           1e-8 * pair_slop(a, b) / solver->step;
}

void hits_observe(const Sequential *solver, Pair *pair, const Manifold *manifold, bool resting) {
    const RigidBody *a = &solver->world->bodies.items[pair->a];
    const RigidBody *b = &solver->world->bodies.items[pair->b];
    if (manifold->separation > RELEASE_SLOPS * pair_slop(a, b))
        pair->flags &= ~(uint32_t)PAIR_TOUCHING;
    else if (resting || ((a->grew || b->grew) && manifold->separation < 0))
        pair->flags |= PAIR_TOUCHING;
}

void hits_register(const Sequential *solver, Pair *pair) {
    RigidBody *a = &solver->world->bodies.items[pair->a],
              *b = &solver->world->bodies.items[pair->b];
    if (!(pair->flags & PAIR_TOUCHING) && both_move(a, b)) {
        a->hits++;
        b->hits++;
    }
    pair->flags |= PAIR_TOUCHING;
}

void hits_log_bounce(const Sequential *solver, uint32_t body, double time, Pose pose, Motion before,
                     Motion after) {
    World *world = solver->world;
    double bend =
        vec3_distance(before.velocity, after.velocity) * (world->tick_end - world->tick_start);
    if (bend > VISIBLE_BEND * world->bodies.items[body].size)
        bounce_log_add(&world->bounces,
                       (Bounce){body, scalar_min(solver->step_start + time, world->tick_end), pose,
                                before, after});
}
