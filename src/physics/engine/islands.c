// Builds islands by union-find, and takes batches of them through their steps, in parallel.
#include "core/base/union_find.h"
#include "physics/engine/fracture.h"
#include "physics/engine/joints.h"

// An island with so many members keeps its large arrays for another such.
enum { LARGE_ISLAND = 64 };

// Small islands are shared out in runs with about this many members and edges.
enum { WORK_PER_TASK = 24 };

enum { PREFETCH_DISTANCE = 8 };

// Of the swing that tension gives a body, in its base step, rad. It is at about 20 times its
// weight.
#define TAUT_PHASE 0.17

Island *island_create(void) {
    Island *island = memory_new(1, sizeof *island);
    island->workspace = solver_workspace_create();
    return island;
}

void island_destroy(Island *island) {
    solver_workspace_destroy(island->workspace);
    manifold_set_free(&island->found);
    island_loads_destroy(island->loads);
    node_solver_free(&island->node_solver);
    void *arrays[] = {island->members.items,          island->edges.items,
                      island->joints.items,           island->problem.bodies.items,
                      island->problem.links.items,    island->hits.items,
                      island->proxies.items,          island->weights.items,
                      island->node_constraints.items, island};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

void island_clear(const Engine *engine, Island *island) {
    island->members.count = island->edges.count = island->joints.count = island->hits.count = 0;
    island->problem.links.count = 0;
    island->start = island->end = engine->now;
    island->step = island->busy_level = island->max_speed = island->violation = 0;
    island->work = island->shortfall = 0;
    island->slop = INFINITY;
    island->newton_wait = 0;
    island->is_busy = island->has_soft = island->is_driven = island->is_cold = island->is_cut =
        false;
    island->is_taut = island->has_tiny = island->has_springs = island->is_grounded = false;
    island->effort = 1;
    island->failure.kind = FAILURE_NONE;
    if (island->loads)
        island->loads->overloads.count = 0;
}

void island_add_member(const Engine *engine, Island *island, uint32_t id) {
    BodySim *sim = &engine->sims[id];
    sim->island = island;
    sim->slot = (uint32_t)island->members.count;
    ARRAY_RESIZE(island->members, sim->slot + 1);
    island->members.items[sim->slot].id = id;
    island->busy_level = scalar_max(island->busy_level, sim->busy_level);
    island->newton_wait =
        sim->newton_wait > island->newton_wait ? sim->newton_wait : island->newton_wait;
    island->effort = scalar_max(island->effort, sim->effort);
    island->is_busy |= engine->paths[id].is_busy;
    island->has_soft |= sim->soft != NULL;
    island->is_taut |=
        sim->tension_squared * sim->base_step * sim->base_step > TAUT_PHASE * TAUT_PHASE;
    FOR_EACH_JOINT_OF(index, engine, id) {
        const JointSim *joint = &engine->joints.items[*index];
        const uint32_t *ids = joint->def->ids;
        if (joint_is_intact(joint) &&
            ids[is_dynamic(engine, ids[END_BODY]) ? END_BODY : END_BASE] == id) {
            ARRAY_PUSH(island->joints, *index);
            island->is_driven |= joint_is_driven(engine, joint);
            island->has_springs |= joint->mass > 0 || joint->inertia > 0;
        }
    }
}

void island_add_edge(const Engine *engine, Island *island, ContactEdge edge) {
    island->max_speed = scalar_max(island->max_speed, edge.speed);
    island->slop = scalar_min(island->slop, edge.slop);
    island->is_driven |= edge.is_driven;
    edge.a = island_slot(engine, edge.a);
    edge.b = island_slot(engine, edge.b);
    edge.first_link = (uint32_t)island->problem.links.count;
    island->problem.links.count += edge.link_count;
    ARRAY_PUSH(island->edges, edge);
}

// In the broad phase's order, so that neighbours in space get neighbouring slots.
static void sort_ready_bodies(Engine *engine) {
    const Indices *order = &engine->world->broad_phase.tree.order;
    if (engine->ready.count < LARGE_ISLAND || 32 * engine->ready.count < order->count)
        return;
    engine->ready.count = 0;
    for (size_t i = 0; i < order->count; i++)
        if (engine->paths[order->items[i]].status == BODY_READY)
            ARRAY_PUSH(engine->ready, order->items[i]);
}

// Marks in `sizes` the bodies that have a constraint.
static void join(const Engine *engine, uint32_t a, uint32_t b, uint32_t *sizes) {
    uint32_t first = island_slot(engine, a), second = island_slot(engine, b);
    first = first == FIXED_SLOT ? second : first;
    second = second == FIXED_SLOT ? first : second;
    sizes[first] = sizes[second] = 1;
    first = union_find_root(engine->roots.items, first);
    second = union_find_root(engine->roots.items, second);
    engine->roots.items[first > second ? first : second] = first > second ? second : first;
}

// Leaves in `sizes`, for each root, how many members its island has. A root is its island's first.
static void find_components(Engine *engine, uint32_t *sizes) {
    const Indices *ready = &engine->ready;
    union_find_reset(&engine->roots, ready->count);
    for (uint32_t i = 0; i < ready->count; i++) {
        engine->sims[ready->items[i]].slot = i;
        sizes[i] = engine->paths[ready->items[i]].is_soft;
    }
    for (size_t i = 0; i < engine->edges.count; i++)
        join(engine, engine->edges.items[i].a, engine->edges.items[i].b, sizes);
    for (size_t i = 0; i < ready->count && engine->joints.count; i++) {
        FOR_EACH_JOINT_OF(index, engine, ready->items[i]) {
            const JointSim *joint = &engine->joints.items[*index];
            if (joint_is_intact(joint))
                join(engine, joint->def->ids[END_BODY], joint->def->ids[END_BASE], sizes);
        }
    }
    for (uint32_t i = 0; i < ready->count; i++) {
        uint32_t root = engine->roots.items[i] = union_find_root(engine->roots.items, i);
        sizes[root] += root != i;
    }
}

void islands_build(Engine *engine) {
    sort_ready_bodies(engine);
    const Indices *ready = &engine->ready;
    uint32_t *sizes = ARRAY_RESERVE(engine->scratch, ready->count);
    find_components(engine, sizes);
    engine->batch.count = 0;
    for (uint32_t i = 0; i < ready->count; i++) {
        uint32_t id = ready->items[i], root = engine->roots.items[i];
        if (i + PREFETCH_DISTANCE < ready->count)
            body_prefetch(engine, ready->items[i + PREFETCH_DISTANCE]);
        if (!sizes[root]) {
            path_begin_free(engine, id);
            path_renew(engine, id);
            continue;
        }
        Island *island = engine->sims[ready->items[root]].island;
        if (root == i) {
            IslandList *spares = &engine->spares[sizes[root] >= LARGE_ISLAND];
            island = spares->count ? spares->items[--spares->count] : island_create();
            island_clear(engine, island);
            island_list_add(&engine->batch, island);
        }
        island_add_member(engine, island, id);
        if (!engine->paths[id].is_busy)
            path_renew(engine, id);
    }
    for (size_t i = 0; i < engine->edges.count; i++) {
        ContactEdge edge = engine->edges.items[i];
        island_add_edge(engine, engine->sims[is_dynamic(engine, edge.a) ? edge.a : edge.b].island,
                        edge);
    }
    engine->ready.count = 0;
}

typedef struct {
    const Engine *engine;
    void (*function)(const Engine *engine, Island *island);
} BatchJob;

static void run_islands(void *context, size_t index) {
    const BatchJob *job = context;
    const uint32_t *starts = job->engine->roots.items;
    for (uint32_t i = starts[index]; i < starts[index + 1]; i++)
        if (job->engine->batch.items[i]->members.count < MIN_SPLIT_BODIES)
            job->function(job->engine, job->engine->batch.items[i]);
}

// A large island has all the threads to itself.
static void run_batch(Engine *engine, void (*function)(const Engine *, Island *)) {
    Indices *starts = &engine->roots;
    size_t work = WORK_PER_TASK;
    starts->count = 0;
    for (uint32_t i = 0; i < engine->batch.count; i++) {
        Island *island = engine->batch.items[i];
        if (island->members.count >= MIN_SPLIT_BODIES) {
            function(engine, island);
            continue;
        }
        if (work >= WORK_PER_TASK) {
            ARRAY_PUSH(*starts, i);
            work = 0;
        }
        work += island->members.count + island->edges.count;
    }
    size_t tasks = ARRAY_PUSH(*starts, (uint32_t)engine->batch.count);
    pool_run(engine->world->cpu.pool, tasks, run_islands, &(BatchJob){engine, function});
}

void islands_plan(Engine *engine) {
    run_batch(engine, island_plan);
    for (size_t i = 0; i < engine->batch.count; i++) {
        const Island *island = engine->batch.items[i];
        FOR_EACH_MEMBER(member, island) { engine->paths[member->id].status = BODY_STEPPING; }
        uint32_t id = island->members.items->id;
        event_queue_push(&engine->events,
                         (Event){island->end, 0, id, STEP_END, engine->paths[id].version});
    }
    engine->batch.count = 0;
}

// The serial part, which writes to what islands share.
static void release(Engine *engine, Island *island) {
    World *world = engine->world;
    double time = engine->span_start + engine->now;
    for (size_t i = 0; i < island->hits.count; i++)
        world_record_impact(world, island->hits.items[i]);
    // Rules can grow bodies until nothing could keep them apart.
    if (island->shortfall > 0 && !world->has_rules)
        world_record_unconverged(world, engine->span_start + island->start, island->shortfall);
    jams_check(engine, island);
    fracture_take_overloads(engine, island);
    if (island->failure.kind)
        world_record_failure(world, island->failure);
    engine->work += island->work;
    FOR_EACH_MEMBER(member, island) {
        const RigidBody *body = body_at(engine, member->id);
        BodyPath *path = &engine->paths[member->id];
        if (member->had_hit && !path->is_soft) {
            Twist before =
                twist_add_scaled(member->start, (Twist){world->physics->gravity}, island->step);
            world_record_bounce(
                world, (Bounce){member->id, time, body->collider.pose, before, body->motion});
        }
        path->version++;
        path->is_busy = island->busy_level >= 1;
        path->status = BODY_READY;
        if (!island->falls_asleep) {
            ARRAY_PUSH(engine->ready, member->id);
            continue;
        }
        sleep_begin(engine, member->id);
        if (engine->now < engine->span) // others have watched it only up to now
            path_renew(engine, member->id);
    }
    island_list_add(&engine->spares[island->members.count >= LARGE_ISLAND], island);
}

void islands_finish(Engine *engine) {
    run_batch(engine, island_finish);
    for (size_t i = 0; i < engine->batch.count; i++)
        release(engine, engine->batch.items[i]);
    engine->batch.count = 0;
}

void islands_cut(Engine *engine, const Indices *bodies) {
    for (size_t i = 0; i < bodies->count; i++) {
        uint32_t id = bodies->items[i];
        Island *island = engine->sims[id].island;
        if (engine->paths[id].status == BODY_STEPPING && !island->is_cut) {
            island->is_cut = true;
            island_list_add(&engine->batch, island);
        }
    }
    if (engine->batch.count)
        islands_finish(engine);
}
