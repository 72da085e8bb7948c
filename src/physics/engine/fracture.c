// Replaces overloaded bodies with their pieces.
#include "physics/engine/fracture.h"

#include "physics/engine/joints.h"

// A steady load must last this long, s. The force of a jolt that only passes through a body depends
// on the step.
#define MIN_LOAD_TIME 0.02

// Pieces start in a heap, so they are busy at once; see BodySim.busy_level.
#define PIECE_BUSY_LEVEL 2

void fracture_create(Engine *engine) {
    const World *world = engine->world;
    if (!scene_can_break(world->scene))
        return;
    engine->breakables = memory_new(1, sizeof *engine->breakables);
    for (size_t id = 0; id < world->model->bodies.count; id++) {
        const Body *body = &world->model->bodies.items[id];
        const BodyDesc *desc = &world->scene->body_descs.items[body->desc_index];
        if (!desc->fracture)
            continue;
        Breakable breakable = {beam_of_shape(body->shape),
                               number_or(desc->fracture->strength, desc->choice.material->strength),
                               {-INFINITY, -INFINITY}};
        engine->sims[id].breakable = 1 + (uint32_t)ARRAY_PUSH(engine->breakables->all, breakable);
    }
}

void fracture_free(Engine *engine) {
    Breakables *breakables = engine->breakables;
    if (!breakables)
        return;
    free(breakables->all.items);
    free(breakables->pending.items);
    free(breakables->starts.items);
    free(breakables);
}

static bool load_lasts(const Engine *engine, const Island *island, Jam *overload) {
    double start = engine->span_start + island->start;
    if (start > overload->end + MIN_LOAD_TIME / 10)
        overload->start = engine->span_start + engine->now;
    overload->end = engine->span_start + engine->now;
    return overload->end - overload->start >= MIN_LOAD_TIME;
}

void fracture_take_overloads(const Engine *engine, const Island *island) {
    for (size_t i = 0; island->loads && i < island->loads->overloads.count; i++) {
        const Overload *overload = &island->loads->overloads.items[i];
        Breakable *breakable = breakable_at(engine, overload->breakage.id);
        if (!breakable || breakable->is_pending ||
            (overload->speed == 0 && !load_lasts(engine, island, &breakable->overload)))
            continue;
        breakable->is_pending = true;
        ARRAY_PUSH(engine->breakables->pending, *overload);
    }
}

static void renumber_events(Events *events, uint32_t first, uint32_t added) {
    for (Event *event = events->items; event < events->items + events->count; event++)
        event->b += event->b >= first && event->b != STEP_END ? added : 0;
}

// Makes the world's bodies reach to every piece of the model. It takes spare ones too, as that
// rebuilds the broad phase.
static void make_room(Engine *engine) {
    World *world = engine->world;
    size_t first = world_first_wall(world), count = world->bodies.count;
    if (world->model->bodies.count <= first)
        return;
    size_t added = world->model->bodies.count - first + count / 8;
    world_insert_bodies(world, added);
    Bytes old = engine->path_memory;
    engine->path_memory = (Bytes){0};
    engine->paths =
        memcpy(bytes_reserve_aligned(&engine->path_memory, (count + added) * sizeof(BodyPath)),
               engine->paths, count * sizeof(BodyPath));
    free(old.items);
    engine->bounds =
        memory_require(realloc(engine->bounds, (count + added) * sizeof(MotionBounds)));
    engine->sims = memory_require(realloc(engine->sims, (count + added + 1) * sizeof(BodySim)));
    memory_open_gap(engine->paths, count, first, added, sizeof(BodyPath));
    memory_open_gap(engine->bounds, count, first, added, sizeof(MotionBounds));
    memory_open_gap(engine->sims, count + 1, first, added, sizeof(BodySim));
    for (size_t id = first; id < first + added; id++)
        engine->sims[id] = (BodySim){.impact_time = -INFINITY,
                                     .base_step = INFINITY,
                                     .first_joint = engine->sims[first + added].first_joint};
    for (uint32_t wall = (uint32_t)(first + added); wall < world->bodies.count; wall++) {
        FOR_EACH_PAIR_OF(index, &world->broad_phase, wall) {
            if (pair_at(engine, index)->contact)
                pair_at(engine, index)->contact->b = wall;
        }
    }
    renumber_events(&engine->events.heap, (uint32_t)first, (uint32_t)added);
    renumber_events(&engine->events.sorted, (uint32_t)first, (uint32_t)added);
}

static void remove_id(Indices *list, uint32_t id) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != id)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

// Brings the body up to date, with all that it touches or is joined to.
static void interrupt_neighbours(Engine *engine, uint32_t id) {
    path_interrupt(engine, id);
    joints_wake(engine, id);
    FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
        if (pair_at(engine, index)->contact)
            path_interrupt(engine, pair_other(pair_at(engine, index), id));
    }
    if (engine->paths[id].status == BODY_DRIVEN) {
        DriveState state = drive_at(engine, id, engine->now);
        body_at(engine, id)->collider.pose = state.pose;
        body_at(engine, id)->motion = state.motion;
    }
}

static void remove_body(Engine *engine, uint32_t id, double time) {
    World *world = engine->world;
    const RigidBody *body = body_at(engine, id);
    event_log_add_exit(&world->events,
                       (Bounce){id, time, body->collider.pose, body->motion, body->motion});
    joints_break_all(engine, id);
    FOR_EACH_PAIR_OF(index, &world->broad_phase, id) { contact_destroy(pair_at(engine, index)); }
    world_remove_body(world, id);
    remove_id(&world->moving, id);
    remove_id(&engine->ready, id);
    remove_id(&engine->renewed, id);
    remove_id(&engine->driven, id);
    engine->paths[id] = (BodyPath){.version = (uint16_t)(engine->paths[id].version + 1)};
    engine->bounds[id] = (MotionBounds){0};
}

static void add_piece(Engine *engine, uint32_t id, const PieceStart *start,
                      const Overload *overload, double time) {
    World *world = engine->world;
    world_add_piece(world, id, start->pose, start->after);
    event_log_add_bounce(&world->events,
                         (Bounce){id, time, start->pose, start->before, start->after});
    engine_admit_body(engine, id);
    const BodySim *whole = &engine->sims[overload->breakage.id];
    BodySim *sim = &engine->sims[id];
    sim->last_step = whole->busy_level >= 1 ? whole->last_step : 0;
    sim->island_speed = (float)overload->speed;
    path_add_cost(engine, id, PIECE_BUSY_LEVEL);
}

static void break_body(Engine *engine, Overload overload) {
    World *world = engine->world;
    uint32_t id = overload.breakage.id, first = (uint32_t)world->model->bodies.count;
    double time = scalar_min(engine->span_start + engine->now, world->tick_end);
    PieceStarts *starts = &engine->breakables->starts;
    interrupt_neighbours(engine, id);
    engine->sims[id].breakable = 0;
    shatter(world->scene, world->model, body_at(engine, id), overload.breakage, time, starts);
    if (!starts->count)
        return;
    remove_body(engine, id, time);
    make_room(engine);
    for (uint32_t i = 0; i < starts->count; i++)
        add_piece(engine, first + i, &starts->items[i], &overload, time);
    engine->spawned = world->moving.count;
}

// One break may end other islands' steps, and so add more.
void fracture_break_pending(Engine *engine) {
    Breakables *breakables = engine->breakables;
    for (size_t i = 0; i < breakables->pending.count; i++)
        break_body(engine, breakables->pending.items[i]);
    breakables->pending.count = 0;
}
