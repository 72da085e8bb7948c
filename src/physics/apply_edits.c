// Script edits: teleports, velocity, mass and radius changes, and the waking that they cause.
#include "physics/apply_edits.h"

// A change of velocity needs no bounce if in a tick it moves a body by less than this fraction of
// its size.
#define MIN_VISIBLE_KICK 0.01

// After a greater change, as a fraction of the mass or the size, a solver's warm start could throw
// light bodies into the air.
#define WARM_START_LIMIT 0.1

static bool same_vector(Vec3 a, Vec3 b) { return vec3_is_zero(vec3_sub(a, b)); }

// The bodies that one tick's edits affect.
typedef struct {
    World *world;
    const Solver *solver;
    void *solver_state;
    Indices to_wake;  // bodies that may no longer support their neighbours
    Indices to_reset; // those whose neighbours suddenly bear much less
} EditContext;

// Flood fill from these bodies through the broad phase's pairs. It frees the stack.
static void wake_islands(const EditContext *context, Indices *stack, bool resets_warm_start) {
    World *world = context->world;
    bool *visited = stack->count ? memory_new(world->bodies.count, sizeof *visited) : NULL;
    while (stack->count) {
        uint32_t id = stack->items[--stack->count];
        if (visited[id] || rigid_body_is_fixed(&world->bodies.items[id]))
            continue;
        visited[id] = world->bodies.items[id].resized = true;
        FOR_EACH_PAIR_OF(index, &world->broad_phase, id) {
            Pair *pair = &world->broad_phase.pairs.items[index];
            if (resets_warm_start && context->solver->reset_warm_start)
                context->solver->reset_warm_start(context->solver_state, pair);
            if (world_pair_collides(world, pair))
                ARRAY_PUSH(*stack, pair_other(pair, id));
        }
    }
    free(visited);
    free(stack->items);
}

// Returns whether its pose or its velocity has changed.
static bool apply_body_edit(EditContext *context, BodyState *state) {
    World *world = context->world;
    RigidBody *body = &world->bodies.items[state->id];
    const Body *model_body = &world->model->bodies.items[state->id];
    Shape shape = body_state_shape(state, model_body);
    double inverse_mass = 1 / body_state_mass(state, model_body);
    double growth = shape.half.x - body->collider.shape.half.x;
    bool is_moved = !pose_equal(state->pose, body->collider.pose);
    bool is_kicked = !same_vector(state->motion.velocity, body->motion.velocity) ||
                     !same_vector(state->motion.spin, body->motion.spin);
    if (!is_moved && !is_kicked && growth == 0 && inverse_mass == body->inverse_mass)
        return false;
    double distance = vec3_distance(state->pose.position, body->collider.pose.position);
    if (inverse_mass > (1 + WARM_START_LIMIT) * body->inverse_mass ||
        distance > WARM_START_LIMIT * body->size)
        ARRAY_PUSH(context->to_reset, state->id);
    else if (is_moved || growth != 0 || inverse_mass != body->inverse_mass)
        ARRAY_PUSH(context->to_wake, state->id);
    body->collider.pose = state->pose;
    body->motion = state->motion;
    body->inverse_mass = inverse_mass;
    body->resized = body->scripted = true;
    body->grew |= growth > 0;
    if (!model_body->soft)
        rigid_body_set_shape(body, shape);
    if (growth > 0)
        world_depenetrate(world, state->id);
    if (is_moved && !model_body->soft)
        world_clamp_to_bounds(world, body);
    world_move_proxy(world, state->id, 0);
    state->pose = body->collider.pose;
    return is_moved || is_kicked || growth > 0;
}

// A script that applies a force changes every velocity a little in every tick.
static bool is_visible(const World *world, const Bounce *bounce) {
    double size = world->bodies.items[bounce->id].size;
    double change = vec3_distance(bounce->before.velocity, bounce->after.velocity) +
                    size * vec3_distance(bounce->before.spin, bounce->after.spin);
    return change * rate_time(world->scene->time.fps, 1) > MIN_VISIBLE_KICK * size;
}

static int compare_bounces(const void *first, const void *second) {
    const Bounce *a = first, *b = second;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->time > b->time) - (a->time < b->time);
}

void apply_body_edits(World *world, const Solver *solver, void *solver_state, Frame *frame,
                      const Indices *ids) {
    EditContext context = {world, solver, solver_state};
    size_t solver_bounces = frame->bounces.count;
    for (size_t i = 0; i < ids->count; i++) {
        BodyState *state = frame_find(frame, ids->items[i]);
        const RigidBody *body = &world->bodies.items[state->id];
        Bounce bounce = {state->id, frame->time, body->collider.pose, body->motion, state->motion};
        if (!apply_body_edit(&context, state))
            continue;
        if (frame->time == 0) { // frame 0 stays as written, so the change belongs to the first tick
            bounce.pose = state->pose;
            event_log_add_bounce(&world->events, bounce);
        } else if ((!pose_equal(bounce.pose, state->pose) || is_visible(world, &bounce)) &&
                   !(solver_bounces && bsearch(&bounce, frame->bounces.items, solver_bounces,
                                               sizeof bounce, compare_bounces))) {
            ARRAY_PUSH(frame->bounces, bounce);
        }
    }
    wake_islands(&context, &context.to_wake, false);
    wake_islands(&context, &context.to_reset, true);
    if (frame->bounces.count > solver_bounces)
        qsort(frame->bounces.items, frame->bounces.count, sizeof(Bounce), compare_bounces);
}

void wake_all_bodies(World *world) {
    for (size_t i = 0; i < world->moving.count; i++)
        world->bodies.items[world->moving.items[i]].resized = true;
}
