// The engine's set-up and its event loop.
#include "physics/engine/fracture.h"
#include "physics/engine/joints.h"
#include "physics/solvers/solvers.h"

static void create_soft_bodies(Engine *engine) {
    const World *world = engine->world;
    const Model *model = world->model;
    for (size_t i = 0; i < model->soft_bodies.count; i++) {
        const SoftBodyDesc *desc = &model->soft_bodies.items[i];
        const Body *body = &model->bodies.items[desc->id];
        SoftBody *soft = engine->sims[desc->id].soft = memory_new(1, sizeof *soft);
        *soft =
            soft_body_create(&desc->tet_mesh, world->scene->body_descs.items[body->desc_index].soft,
                             body->shape, body->mass, world->cpu.isa);
        soft_body_reset(soft, body_at(engine, desc->id)->collider.pose, (Twist){0});
        engine->paths[desc->id].is_soft = true;
    }
}

static void *create(World *world) {
    Engine *engine = memory_new(1, sizeof *engine);
    size_t count = world->bodies.count;
    engine->world = world;
    engine->is_simultaneous = world->physics->solver == SOLVER_SIMULTANEOUS;
    engine->is_draft = world->physics->quality == PHYSICS_DRAFT;
    engine->paths = bytes_reserve_aligned(&engine->path_memory, count * sizeof(BodyPath));
    memset(engine->paths, 0, count * sizeof(BodyPath));
    engine->bounds = memory_new(count, sizeof(MotionBounds));
    engine->sims = memory_new(count + 1, sizeof(BodySim));
    for (size_t id = 0; id < count; id++)
        engine->sims[id] = (BodySim){.impact_time = -INFINITY, .base_step = INFINITY};
    engine->impact = island_create();
    ARRAY_EXTEND(engine->outputs, 1);
    create_soft_bodies(engine);
    drives_create(engine);
    joints_create(engine);
    fracture_create(engine);
    return engine;
}

static void destroy(void *state) {
    Engine *engine = state;
    for (size_t id = 0; id < engine->world->bodies.count; id++) {
        if (engine->sims[id].soft)
            soft_body_free(engine->sims[id].soft);
        free(engine->sims[id].soft);
        free(engine->sims[id].kinematic);
    }
    for (TaskOutput *output = engine->outputs.items; engine->outputs.count--; output++) {
        collision_scratch_free(&output->scratch);
        free(output->edges.items);
        free(output->bodies.items);
        free(output->watchers.items);
        free(output->events.items);
    }
    for (IslandList *spares = engine->spares; spares < engine->spares + 2; spares++) {
        while (spares->count)
            island_destroy(spares->items[--spares->count]);
        free(spares->items);
    }
    island_destroy(engine->impact);
    joints_free(engine);
    fracture_free(engine);
    event_queue_free(&engine->events);
    joint_soft_free(&engine->snapshots);
    void *arrays[] = {engine->path_memory.items,
                      engine->sims,
                      engine->bounds,
                      engine->driven.items,
                      engine->ready.items,
                      engine->renewed.items,
                      engine->edges.items,
                      engine->batch.items,
                      engine->outputs.items,
                      engine->roots.items,
                      engine->reached.items,
                      engine->scratch.items,
                      engine->exported.items,
                      engine};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

// Takes in what an emitter, a rule or a script has done to a body since the last tick.
static void take_in_changes(Engine *engine, uint32_t id, bool is_new) {
    RigidBody *body = body_at(engine, id);
    BodySim *sim = &engine->sims[id];
    BodyPath *path = &engine->paths[id];
    if (sim->soft)
        soft_take_in_changes(engine, id, is_new);
    if (is_new) {
        sim->acceleration.velocity = engine->world->physics->gravity;
        sim->unrest = 1;
        path->status = BODY_ASLEEP;
    }
    path_break_odometer(engine, id);
    if (breakable_at(engine, id) && body->resized)
        breakable_at(engine, id)->beam = beam_of_shape(body->collider.shape);
    path->size = body->size;
    sim->base_step = timestep_base(engine, body->size);
    sim->sleep_time = 0;
    path_interrupt(engine, id);
    FOR_EACH_JOINT_OF(index, engine, id) {
        springs_compute_masses(engine, &engine->joints.items[*index]);
    }
    if (body->grew) // growing into a neighbour is no hit
        FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
            Pair *pair = pair_at(engine, index);
            pair->flags |= world_separation(engine->world, pair) < 0 ? PAIR_TOUCHING : 0;
        }
    body->resized = body->grew = body->scripted = false;
}

void engine_admit_body(Engine *engine, uint32_t id) { take_in_changes(engine, id, true); }

// One whose state has blown up ends the run with this tick. Until then it is left alone.
static void set_aside_runaways(Engine *engine) {
    size_t kept = 0;
    for (size_t i = 0; i < engine->ready.count; i++) {
        uint32_t id = engine->ready.items[i];
        if (rigid_body_is_finite(body_at(engine, id))) {
            engine->ready.items[kept++] = id;
        } else {
            engine->paths[id].status = BODY_STATIC;
            body_at(engine, id)->is_ghost = true;
        }
    }
    engine->ready.count = kept;
}

// Gives new paths to the bodies that events have interrupted.
static void replan(Engine *engine) {
    if (!engine->ready.count && !engine->renewed.count)
        return;
    if (engine->ready.count) {
        contacts_gather(engine);
        islands_build(engine);
        islands_plan(engine);
    }
    if (engine->renewed.count) {
        world_update_proxies(engine->world, &engine->renewed, engine->flight_end - engine->now);
        events_predict(engine);
    }
    engine->renewed.count = 0;
    engine->stamp++;
}

// It starts and ends with every body up to date.
static void run_span(Engine *engine) {
    drives_begin_span(engine);
    engine->flight_end = 0;
    while (engine->now < engine->span) {
        set_aside_runaways(engine);
        if (engine->now == engine->flight_end)
            paths_renew_free(engine);
        // Gathering contacts may end steps, in which bodies break.
        for (replan(engine); fracture_is_pending(engine); replan(engine))
            fracture_break_pending(engine);
        engine->now = event_queue_next_time(&engine->events, engine->flight_end);
        events_process(engine);
        if (engine->world->model->soft_bodies.count)
            state_export_snapshot(engine);
        if (engine->world->failure.kind) { // steps in a crush get ever shorter
            islands_cut(engine, &engine->world->moving);
            return;
        }
    }
    paths_renew_free(engine);
    event_queue_clear(&engine->events);
    drives_place(engine, engine->span);
    for (size_t i = 0; i < engine->ready.count; i++)
        engine->sims[engine->ready.items[i]].time = 0;
    engine->now = 0;
}

// A span ends where a joint is released or a drive's velocity jumps.
static void advance(void *state) {
    Engine *engine = state;
    const World *world = engine->world;
    bool may_change = world->has_rules || world->scene->script;
    engine->stamp++;
    for (size_t i = may_change ? 0 : engine->spawned; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (i >= engine->spawned || body_at(engine, id)->resized || body_at(engine, id)->scripted)
            take_in_changes(engine, id, i >= engine->spawned);
    }
    engine->spawned = world->moving.count;
    for (double time = world->tick_start; time < world->tick_end && !world->failure.kind;) {
        engine->span_start = time;
        double next = scalar_min(joints_release(engine), drives_next_key(engine, time));
        time = next < world->tick_end - TIME_ROUNDING ? next : world->tick_end;
        engine->span = time - engine->span_start;
        run_span(engine);
    }
    soft_end_tick(engine);
}

static void reset_warm_start(void *unused, Pair *pair) {
    (void)unused;
    for (uint32_t i = 0; pair->contact && i < pair->contact->patch_count; i++)
        for (SolveKind kind = 0; kind < SOLVE_KINDS; kind++)
            constraint_clear_forces(&pair->contact->patches[i].constraint, kind);
}

const Solver ENGINE_SOLVER = {create, advance, destroy, state_export_frame, reset_warm_start};
