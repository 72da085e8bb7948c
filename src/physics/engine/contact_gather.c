// Finds the contacts of the ready bodies, spreading out in rounds through all that they touch or
// are joined to. Busy bodies go first.
#include "physics/engine/joints.h"

enum { BODIES_PER_TASK = 64, PAIRS_PER_TASK = 256, PREFETCH_DISTANCE = 8 };

// Most pairs of a heap are either well apart or at rest.
static inline void visit_pair(const Engine *engine, Pair *pair, uint32_t id, bool is_busy,
                              TaskOutput *output) {
    if (pair->stamp == engine->stamp)
        return;
    uint32_t other = pair_other(pair, id);
    const MotionBounds *theirs = &engine->bounds[other];
    bool is_known =
        theirs->round >= engine->first_round || engine->paths[other].status == BODY_STATIC;
    if (is_known && !(pair->flags & PAIR_ARRIVED)) {
        bool is_done = pair->contact
                           ? contact_keep_if_still(engine, pair, is_busy, output)
                           : pair_is_clear(engine, pair,
                                           is_busy ? engine->bounds[id].reach + theirs->reach : 0);
        if (is_done) {
            pair->stamp = engine->stamp;

            return;
        }
    }
    contact_update(engine, pair, id, output);
}

typedef struct {
    Engine *engine;
    const Indices *frontier;
    bool is_busy;
    double step, speed; // the greatest among the busy bodies so far
} GatherJob;

static TaskOutput *begin_output(const Engine *engine, PoolRange range) {
    TaskOutput *output = &engine->outputs.items[range.index];
    output->edges.count = output->bodies.count = output->watchers.count = 0;
    return output;
}

__attribute__((flatten)) static void gather_by_body(void *context, PoolRange range) {
    const GatherJob *job = context;
    const Engine *engine = job->engine;
    TaskOutput *output = begin_output(engine, range);
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = job->frontier->items[i];
        FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
            uint32_t other = pair_other(pair_at(engine, index), id);
            if (other > id || engine->bounds[other].round != engine->round)
                visit_pair(engine, pair_at(engine, index), id, job->is_busy, output);
        }
    }
}

__attribute__((flatten)) static void gather_by_pair(void *context, PoolRange range) {
    const GatherJob *job = context;
    const Engine *engine = job->engine;
    TaskOutput *output = begin_output(engine, range);
    for (size_t i = range.first; i < range.end; i++) {
        Pair *pair = pair_at(engine, i);
        if (i + PREFETCH_DISTANCE < range.end)
            contact_prefetch(pair[PREFETCH_DISTANCE].contact);
        bool has_a = engine->bounds[pair->a].round == engine->round;
        if (has_a || engine->bounds[pair->b].round == engine->round)
            visit_pair(engine, pair, has_a ? pair->a : pair->b, job->is_busy, output);
    }
}

// Bounds the bodies' motion, and finds what is joined to them. Busy bodies make busy all that they
// reach, and give it their step and island speed.
static void prepare_bodies(void *context, PoolRange range) {
    const GatherJob *job = context;
    const Engine *engine = job->engine;
    TaskOutput *output = begin_output(engine, range);
    double max_step = 0, max_speed = 0;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = job->frontier->items[i];
        if (i + PREFETCH_DISTANCE < range.end)
            body_prefetch(engine, job->frontier->items[i + PREFETCH_DISTANCE]);
        BodySim *sim = &engine->sims[id];
        if (job->is_busy && !engine->paths[id].is_busy) {
            engine->paths[id].is_busy = true;
            sim->last_step = job->step;
            sim->island_speed = (float)job->speed;
        }
        max_step = scalar_max(max_step, sim->last_step);
        max_speed = scalar_max(max_speed, sim->island_speed);
        timestep_bound_motion(engine, id);
        FOR_EACH_JOINT_OF(index, engine, id) {
            const JointSim *joint = &engine->joints.items[*index];
            uint32_t other = joint->def->ids[joint->def->ids[END_BODY] == id];
            if (joint_is_intact(joint) && is_dynamic(engine, other) &&
                engine->bounds[other].round < engine->first_round)
                ARRAY_PUSH(output->bodies, other);
        }
    }
    output->max_step = max_step;
    output->max_speed = max_speed;
}

// Puts a ready body in the next round, unless it has had its turn.
static void enlist(Engine *engine, uint32_t id, Indices *next) {
    MotionBounds *bounds = &engine->bounds[id];
    if (bounds->round >= engine->first_round || engine->paths[id].status != BODY_READY)
        return;
    bounds->round = engine->round + 1;
    ARRAY_PUSH(*next, id);
}

// Makes ready all that the round has reached, with their islands, and lists them for the next.
static void take_in_reached(Engine *engine, Indices *next) {
    size_t known = engine->ready.count;
    islands_cut(engine, &engine->reached);
    for (size_t i = 0; i < engine->reached.count; i++) {
        path_interrupt(engine, engine->reached.items[i]);
        enlist(engine, engine->reached.items[i], next);
    }
    for (size_t i = known; i < engine->ready.count; i++)
        enlist(engine, engine->ready.items[i], next);
    engine->reached.count = 0;
}

// When most bodies are in the round, it is quicker to go through all the pairs in order.
static void run_round(GatherJob *job) {
    Engine *engine = job->engine;
    World *world = engine->world;
    size_t count = job->frontier->count;
    engine->round++;
    size_t tasks = engine_parallel_for(engine, count, 4 * BODIES_PER_TASK, prepare_bodies, job);
    for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
        job->step = scalar_max(job->step, output->max_step);
        job->speed = scalar_max(job->speed, output->max_speed);
        ARRAY_APPEND(engine->reached, output->bodies);
    }
    if (job->is_busy)
        world_update_proxies(world, job->frontier, 0);
    tasks = count > BODIES_PER_TASK && 4 * count > world->moving.count
                ? engine_parallel_for(engine, world->broad_phase.pairs.count, PAIRS_PER_TASK,
                                      gather_by_pair, job)
                : engine_parallel_for(engine, count, BODIES_PER_TASK / 4, gather_by_body, job);
    for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
        ARRAY_APPEND(engine->edges, output->edges);

        ARRAY_APPEND(engine->reached, output->bodies);
        for (size_t i = 0; i < output->watchers.count; i++)
            path_renew(engine, output->watchers.items[i]);
    }
}

static void spread(Engine *engine, bool is_busy) {
    Indices *frontier = &engine->scratch;
    GatherJob job = {engine, frontier, is_busy};
    frontier->count = 0;
    for (size_t i = 0; i < engine->ready.count; i++)
        if (engine->paths[engine->ready.items[i]].is_busy || !is_busy)
            enlist(engine, engine->ready.items[i], frontier);
    while (frontier->count) {
        run_round(&job);
        frontier->count = 0;
        take_in_reached(engine, frontier);
    }
}

void contacts_gather(Engine *engine) {
    engine->first_round = engine->round + 1;
    engine->edges.count = 0;
    spread(engine, true);
    spread(engine, false);
}
