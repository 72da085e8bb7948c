// Island sleeping, for touching bodies that rest on something fixed. Stillness is judged by
// position, since the springs keep velocities jittering.
#include "physics/solvers/level_set/level_set.h"

// A body is still once it has stayed within this fraction of its size...
#define SLEEP_DISTANCE 2e-3
// ...or this fraction, if it is a ball that nothing would stop from rolling...
#define ROLLING_SLEEP_DISTANCE 1e-6
// ...for this many times sqrt(size / gravity).
#define TIME_TO_SLEEP 2

void level_set_wake(LevelSet *solver, uint32_t body) {
    const World *world = solver->world;
    uint32_t island = solver->sleep_states[body].island;
    for (size_t i = 0; i < world->moving.count; i++) {
        SleepState *sleep_state = &solver->sleep_states[world->moving.items[i]];
        if (sleep_state->asleep && sleep_state->island == island)
            *sleep_state = (SleepState){0};
    }
}

static bool has_stayed_still(const World *world, const RigidBody *body, SleepState *sleep_state) {
    Pose pose = body->collider.pose;
    Quat rotation = quat_mul(pose.orientation, quat_inverse(sleep_state->anchor.orientation));
    double angle = 2 * vec3_length(quat_vector_part(rotation));
    double moved = vec3_distance(pose.position, sleep_state->anchor.position) +
                   angle * shape_bounding_radius(body->collider.shape);
    double fraction = rigid_body_rolls_freely(body) ? ROLLING_SLEEP_DISTANCE : SLEEP_DISTANCE;
    if (!sleep_state->anchored || moved > fraction * body->size) {
        sleep_state->anchored = true;
        sleep_state->anchor = pose;
        sleep_state->still_since = world->tick_end;
    }
    return world->tick_end - sleep_state->still_since >=
           TIME_TO_SLEEP * sqrt(body->size / world->gravity);
}

static uint32_t find_island(SleepState *sleep_states, uint32_t body) {
    while (sleep_states[body].island != body)
        body = sleep_states[body].island = sleep_states[sleep_states[body].island].island;
    return body;
}

static void build_islands(LevelSet *solver) {
    const World *world = solver->world;
    SleepState *sleep_states = solver->sleep_states;
    for (size_t i = 0; i < solver->separations.count; i++) {
        const Pair *pair = &world->broad_phase.pairs.items[i];
        const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
        if (solver->separations.items[i] > proximity_margin(a, b) || sleep_states[pair->a].asleep ||
            sleep_states[pair->b].asleep)
            continue;
        if (!pair_both_move(a, b)) {
            uint32_t moving = rigid_body_is_fixed(a) ? pair->b : pair->a;
            sleep_states[find_island(sleep_states, moving)].grounded = true;
            continue;
        }
        SleepState *joining = &sleep_states[find_island(sleep_states, pair->a)];
        uint32_t island = find_island(sleep_states, pair->b);
        joining->island = island;
        sleep_states[island].cannot_sleep |= joining->cannot_sleep;
        sleep_states[island].grounded |= joining->grounded;
    }
}

void level_set_update_sleep(LevelSet *solver) {
    World *world = solver->world;
    SleepState *sleep_states = solver->sleep_states;
    if (!world->physics->sleep || world->gravity == 0)
        return;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (sleep_states[id].asleep)
            continue;
        sleep_states[id].island = id;
        sleep_states[id].grounded = false;
        sleep_states[id].cannot_sleep =
            !has_stayed_still(world, &world->bodies.items[id], &sleep_states[id]);
    }
    build_islands(solver);
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (sleep_states[id].asleep)
            continue;
        uint32_t island = sleep_states[id].island = find_island(sleep_states, id);
        sleep_states[id].asleep =
            sleep_states[island].grounded && !sleep_states[island].cannot_sleep;
        if (sleep_states[id].asleep)
            world->bodies.items[id].motion = (Twist){0};
    }
}
