// Freezes islands of touching bodies that rest on something fixed. Stillness is judged by position,
// since the springs keep velocities trembling.
#include "physics/solvers/level_set/level_set.h"

// A body is still once it has stayed within this share of its size...
#define STILL_DISTANCE 2e-3
// ...or this share, if it is a ball that nothing would stop from rolling...
#define FREE_STILL_DISTANCE 1e-6
// ...for this many times sqrt(size / gravity).
#define STILL_FALLS 2

void level_set_wake(LevelSet *solver, uint32_t body) {
    const World *world = solver->world;
    uint32_t island = solver->sleepers[body].island;
    for (size_t i = 0; i < world->moving.count; i++) {
        Sleeper *sleeper = &solver->sleepers[world->moving.items[i]];
        if (sleeper->asleep && sleeper->island == island)
            *sleeper = (Sleeper){0};
    }
}

static bool has_stayed_still(const World *world, const RigidBody *body, Sleeper *sleeper) {
    Pose pose = body->collider.pose;
    Quat turn = quat_mul(pose.orientation, quat_inverse(sleeper->anchor.orientation));
    double angle = 2 * vec3_length(quat_vector_part(turn));
    double moved = vec3_distance(pose.position, sleeper->anchor.position) +
                   angle * shape_outer_radius(body->collider.shape);
    double share = rigid_body_rolls_freely(body) ? FREE_STILL_DISTANCE : STILL_DISTANCE;
    if (!sleeper->anchored || moved > share * body->size) {
        sleeper->anchored = true;
        sleeper->anchor = pose;
        sleeper->still_since = world->tick_end;
    }
    return world->tick_end - sleeper->still_since >=
           STILL_FALLS * sqrt(body->size / world->gravity);
}

static uint32_t find_island(Sleeper *sleepers, uint32_t body) {
    while (sleepers[body].island != body)
        body = sleepers[body].island = sleepers[sleepers[body].island].island;
    return body;
}

static void join_islands(LevelSet *solver) {
    const World *world = solver->world;
    Sleeper *sleepers = solver->sleepers;
    for (size_t i = 0; i < solver->separations.count; i++) {
        const Pair *pair = &world->broad.pairs.items[i];
        const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
        if (solver->separations.items[i] > watch_distance(a, b) || sleepers[pair->a].asleep ||
            sleepers[pair->b].asleep)
            continue;
        if (!both_move(a, b)) {
            uint32_t moving = rigid_body_is_fixed(a) ? pair->b : pair->a;
            sleepers[find_island(sleepers, moving)].grounded = true;
            continue;
        }
        Sleeper *joining = &sleepers[find_island(sleepers, pair->a)];
        uint32_t island = find_island(sleepers, pair->b);
        joining->island = island;
        sleepers[island].restless |= joining->restless;
        sleepers[island].grounded |= joining->grounded;
    }
}

void level_set_settle(LevelSet *solver) {
    World *world = solver->world;
    Sleeper *sleepers = solver->sleepers;
    if (!world->physics->sleep || world->gravity == 0)
        return;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (sleepers[id].asleep)
            continue;
        sleepers[id].island = id;
        sleepers[id].grounded = false;
        sleepers[id].restless = !has_stayed_still(world, &world->bodies.items[id], &sleepers[id]);
    }
    join_islands(solver);
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (sleepers[id].asleep)
            continue;
        uint32_t island = sleepers[id].island = find_island(sleepers, id);
        sleepers[id].asleep = sleepers[island].grounded && !sleepers[island].restless;
        if (sleepers[id].asleep)
            world->bodies.items[id].motion = (Twist){0};
    }
}
