// Chooses the length of each step, from the bodies' sizes and speeds and from gravity.
#include "physics/solvers/sequential/sequential.h"

// Steps in the time scale on which the smallest body falls and topples.
#define STEPS_PER_FALL 25
#define CALM_STEPS_PER_FALL 5

// Steps are cheap with fewer bodies than this, and those are the scenes that get measured closely.
#define FEW_BODIES 100

// A large scene that has mostly come to rest accelerates little, so its time scale is longer.
static double step_for_gravity(const Sequential *solver) {
    const Stock *stock = &solver->stock;
    if (solver->steps_taken == 0 || isinf(solver->fall_time))
        return solver->fall_time / STEPS_PER_FALL;
    double share = scalar_max(stock->agitation / solver->world->gravity, FEW_BODIES / 4.0) /
                   (double)stock->awake;
    return solver->fall_time /
           scalar_clamp(STEPS_PER_FALL * sqrt(share), CALM_STEPS_PER_FALL, STEPS_PER_FALL);
}

// Impacts are exact at any step, but long paths cross many others, which makes many pairs. So a
// body goes about its own size in a step, or further for as long as pairs stay few.
static double step_for_few_pairs(Sequential *solver) {
    const World *world = solver->world;
    if (solver->stock.speeds == 0)
        return INFINITY;
    double count = (double)world->moving.count, tick = world->tick_end - world->tick_start;
    double own_size = solver->stock.sizes / solver->stock.speeds;
    double growth = scalar_clamp(2 * count / (double)(world->broad.pairs.count + 1), 0.5, 1.25);
    solver->stride = scalar_max(scalar_min(solver->stride * growth, tick / own_size), 1);
    return scalar_max(solver->stride * own_size, tick / count);
}

// A ball with any bounce leaves what it hits, but a box or a dead ball may stay in contact.
static bool may_come_to_last(const Sequential *solver, const Pair *pair) {
    const Track *of_a = &solver->tracks[pair->a], *of_b = &solver->tracks[pair->b];
    if (of_a->dead && of_b->dead)
        return true;
    if (of_a->ball || of_b->ball)
        return false;
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    return a->collider.shape.kind != SHAPE_SPHERE && b->collider.shape.kind != SHAPE_SPHERE;
}

typedef struct {
    double speed, size; // m/s, m
} Passing;

static Passing passing(const Sequential *solver, const Pair *pair) {
    const Track *track_a = &solver->tracks[pair->a], *track_b = &solver->tracks[pair->b];
    if (track_a->ball && track_b->ball)
        return (Passing){vec3_distance(track_a->velocity, track_b->velocity),
                         scalar_min(track_a->size, track_b->size)};
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    Twist of_a = a->motion, of_b = b->motion;
    if ((pair->flags & PAIR_HAS_POINTS) &&
        (isinf(a->size) || isinf(b->size))) // a plane really is flat
        of_a.velocity = of_b.velocity;
    return (Passing){closing_speed(a, of_a, b, of_b),
                     scalar_min(rigid_body_is_fixed(a) ? INFINITY : a->size,
                                rigid_body_is_fixed(b) ? INFINITY : b->size)};
}

// Lasting contacts are taken as flat for a step, so their bodies must not move far in one.
static void limit_for_contacts(void *state, Piece piece) {
    const Sequential *solver = state;
    const World *world = solver->world;
    double travel = STEP_TRAVEL * scalar_clamp((double)world->moving.count / FEW_BODIES, 0.1, 1);
    double step = solver->step, crowd_speed = 0;
    for (size_t i = piece.first; i < piece.end; i++) {
        Pair *pair = pair_at(solver, i);
        pair->flags &= ~(uint32_t)PAIR_THIS_STEP;
        bool has_points = pair->flags & PAIR_HAS_POINTS;
        bool lasting = has_points || pair_is_crowded(solver, pair);
        if (!pair_is_active(solver, pair) || !(lasting || may_come_to_last(solver, pair)))
            continue;
        Passing pass = passing(solver, pair);
        double room = travel * pass.size;
        if (pass.speed * step > room && !has_points)
            room = scalar_max(room, world_separation(world, pair));
        if (pass.speed * step > room)
            step = room / pass.speed;
        if (lasting)
            crowd_speed = scalar_max(crowd_speed, pass.speed);
    }
    solver->findings.items[piece.index].step = step;
    solver->findings.items[piece.index].crowd_speed = crowd_speed;
}

bool step_plan(Sequential *solver, double left) {
    World *world = solver->world;
    double shortest = world_shortest_step(world);
    double limit = scalar_min(step_for_gravity(solver), step_for_few_pairs(solver));
    limit = solver->step = scalar_min(scalar_max(limit, shortest), left);
    world_find_pairs(world, limit);
    solver->crowd_speed = 0;
    if (solver->may_last || solver->lasting) {
        size_t pieces =
            sequential_survey(solver, world->broad.pairs.count, PAIRS_PER_TASK, limit_for_contacts);
        for (const Findings *found = solver->findings.items; pieces--; found++) {
            limit = scalar_min(limit, found->step);
            solver->crowd_speed = scalar_max(solver->crowd_speed, found->crowd_speed);
        }
    }
    double steps = count_steps(left, scalar_max(limit, shortest));
    solver->step = left / steps;
    return steps == 1;
}
