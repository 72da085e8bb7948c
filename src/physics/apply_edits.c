#include "physics/apply_edits.h"

// A change of speed needs no bounce if in a tick it comes to less than this share of a body's size.
#define UNSEEN_KICK 0.01

// After a greater change, as a share of the mass or the size, the forces that a solver carries from
// step to step could throw light bodies into the air.
#define SUDDEN 0.1

static bool same_vector(Vec3 a, Vec3 b) { return vec3_is_zero(vec3_sub(a, b)); }

// What the changes of one tick have upset.
typedef struct {
    World *world;
    const Solver *solver;
    void *solver_state;
    Indices stirred;   // bodies that may no longer hold up their neighbours
    Indices lightened; // those whose neighbours suddenly bear much less
} Upset;

// Goes from these bodies through all that lie near each other, and uses up the list.
static void wake_heaps(const Upset *upset, Indices *waiting, bool forgets_loads) {
    World *world = upset->world;
    bool *seen = waiting->count ? memory_new(world->bodies.count, sizeof *seen) : NULL;
    while (waiting->count) {
        uint32_t id = waiting->items[--waiting->count];
        if (seen[id] || rigid_body_is_fixed(&world->bodies.items[id]))
            continue;
        seen[id] = world->bodies.items[id].resized = true;
        FOR_EACH_PAIR_OF(index, &world->broad, id) {
            Pair *pair = &world->broad.pairs.items[index];
            if (forgets_loads && upset->solver->forget_load)
                upset->solver->forget_load(upset->solver_state, pair);
            if (world_pair_collides(world, pair))
                ARRAY_PUSH(*waiting, pair_other(pair, id));
        }
    }
    free(seen);
    free(waiting->items);
}

// Returns whether it has moved, or its motion has changed.
static bool amend_body(Upset *upset, BodyState *state) {
    World *world = upset->world;
    RigidBody *body = &world->bodies.items[state->id];
    const Body *member = &world->model->bodies.items[state->id];
    Shape shape = state_shape(state, member);
    double inverse_mass = 1 / state_mass(state, member);
    double growth = shape.half.x - body->collider.shape.half.x;
    bool is_moved = !pose_equal(state->pose, body->collider.pose);
    bool is_kicked = !same_vector(state->motion.velocity, body->motion.velocity) ||
                     !same_vector(state->motion.spin, body->motion.spin);
    if (!is_moved && !is_kicked && growth == 0 && inverse_mass == body->inverse_mass)
        return false;
    double distance = vec3_distance(state->pose.position, body->collider.pose.position);
    if (inverse_mass > (1 + SUDDEN) * body->inverse_mass || distance > SUDDEN * body->size)
        ARRAY_PUSH(upset->lightened, state->id);
    else if (is_moved || growth != 0 || inverse_mass != body->inverse_mass)
        ARRAY_PUSH(upset->stirred, state->id);
    body->collider.pose = state->pose;
    body->motion = state->motion;
    body->inverse_mass = inverse_mass;
    body->resized = body->scripted = true;
    body->grew |= growth > 0;
    if (!member->soft)
        rigid_body_set_shape(body, shape);
    if (growth > 0)
        world_make_room(world, state->id);
    if (is_moved && !member->soft)
        world_confine(world, body);
    world_follow(world, state->id, body->collider.pose, body->motion, 0);
    state->pose = body->collider.pose;
    return is_moved || is_kicked || growth > 0;
}

// A script that applies a force changes every velocity a little in every tick.
static bool is_sharp(const World *world, const Bounce *bounce) {
    double size = world->bodies.items[bounce->id].size;
    double change = vec3_distance(bounce->before.velocity, bounce->after.velocity) +
                    size * vec3_distance(bounce->before.spin, bounce->after.spin);
    return change * rate_time(world->scene->time.fps, 1) > UNSEEN_KICK * size;
}

static int compare_bounces(const void *first, const void *second) {
    const Bounce *a = first, *b = second;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->time > b->time) - (a->time < b->time);
}

void amend_bodies(World *world, const Solver *solver, void *solver_state, Frame *frame,
                  const Indices *ids) {
    Upset upset = {world, solver, solver_state};
    size_t solvers_own = frame->bounces.count;
    for (size_t i = 0; i < ids->count; i++) {
        BodyState *state = frame_find(frame, ids->items[i]);
        const RigidBody *body = &world->bodies.items[state->id];
        Bounce bounce = {state->id, frame->time, body->collider.pose, body->motion, state->motion};
        if (!amend_body(&upset, state))
            continue;
        if (frame->time == 0) { // frame 0 stays as written, so the change belongs to the first tick
            bounce.pose = state->pose;
            record_bounce(&world->record, bounce);
        } else if ((!pose_equal(bounce.pose, state->pose) || is_sharp(world, &bounce)) &&
                   !(solvers_own && bsearch(&bounce, frame->bounces.items, solvers_own,
                                            sizeof bounce, compare_bounces))) {
            ARRAY_PUSH(frame->bounces, bounce);
        }
    }
    wake_heaps(&upset, &upset.stirred, false);
    wake_heaps(&upset, &upset.lightened, true);
    if (frame->bounces.count > solvers_own)
        qsort(frame->bounces.items, frame->bounces.count, sizeof(Bounce), compare_bounces);
}

void amend_wake_all(World *world) {
    for (size_t i = 0; i < world->moving.count; i++)
        world->bodies.items[world->moving.items[i]].resized = true;
}
