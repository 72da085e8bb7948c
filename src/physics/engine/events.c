// Predicts times of impact, and takes the events in order.
#include "physics/engine/island.h"

enum { BODIES_PER_TASK = 64, PAIRS_PER_TASK = 1024, PREFETCH_DISTANCE = 16 };
enum { MIN_PREFETCHED_BODIES = 2048, MAX_PREFETCHED = 32, MAX_PREFETCHED_PAIRS = 8 };

// What an event costs its bodies; see BodySim.busy_level. Wholly inelastic impacts can go on without
// end (inelastic collapse), and so can those at one instant, when a body is jammed between others.
#define IMPACT_COST (1.0 / 32768)
#define INELASTIC_COST (1.0 / 24)
#define INSTANT_COST (1.0 / 256)
#define ARRIVAL_LOSS 0.2 // an arrival with no impact, as on the next tile, counts as losing this much

static inline double predict(const Engine *engine, Pair *pair, TaskOutput *output) {
    const BodyPath *a = &engine->paths[pair->a], *b = &engine->paths[pair->b];
    if (a->is_free_sphere && b->is_free_sphere) {
        double time = sphere_time_of_impact(engine, pair);
        if (time == INFINITY)
            return time;
        if (!isnan(time))
            return engine->world->physics->collisions ? time : INFINITY;
    }
    bool is_speculative = a->is_busy | b->is_busy | a->is_soft | b->is_soft;
    bool is_covered = pair->stamp == engine->stamp &&
                      (pair->contact ? !(pair->flags & PAIR_WATCHED) : is_speculative);
    if (is_covered || a->status == BODY_READY || b->status == BODY_READY ||
        (a->status < BODY_FREE && b->status < BODY_FREE))
        return INFINITY;
    // Only those that were just planned have odometers that are up to date.
    if ((pair->stamp == engine->stamp && pair_is_clear(engine, pair, engine->bounds[pair->a].reach + engine->bounds[pair->b].reach)) ||
        !pair_collides(engine, pair))
        return INFINITY;
    return time_of_impact(engine, pair, &output->scratch);
}

static inline void predict_pair(const Engine *engine, Pair *pair, TaskOutput *output) {
    double time = predict(engine, pair, output);
    if (time < INFINITY)
        ARRAY_PUSH(output->events, pair_event(engine, pair, time));
}

static inline bool is_renewed(const Engine *engine, uint32_t id) {
    return engine->paths[id].stamp == engine->stamp;
}

__attribute__((flatten)) static void predict_by_pair(void *context, PoolRange range) {
    const Engine *engine = context;
    TaskOutput *output = &engine->outputs.items[range.index];
    output->events.count = 0;
    for (size_t index = range.first; index < range.end; index++) {
        Pair *pair = pair_at(engine, index);
        if (index + PREFETCH_DISTANCE < range.end) {
            prefetch(&engine->paths[pair[PREFETCH_DISTANCE].a]);
            prefetch(&engine->paths[pair[PREFETCH_DISTANCE].b]);
        }
        if (is_renewed(engine, pair->a) | is_renewed(engine, pair->b))
            predict_pair(engine, pair, output);
    }
}

__attribute__((flatten)) static void predict_by_body(void *context, PoolRange range) {
    const Engine *engine = context;
    TaskOutput *output = &engine->outputs.items[range.index];
    output->events.count = 0;
    for (size_t i = range.first; i < range.end; i++) {
        uint32_t id = engine->renewed.items[i];
        FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
            uint32_t other = pair_other(pair_at(engine, index), id);
            if (other > id || !is_renewed(engine, other))
                predict_pair(engine, pair_at(engine, index), output);
        }
    }
}

// Impacts come from all over the world, so each would miss the cache many times over. Walking many
// bodies' pair lists side by side lets those misses overlap.
static void prefetch_events(const void *context, const Event *events, size_t count) {
    const Engine *engine = context;
    const World *world = engine->world;
    uint32_t bodies[2 * MAX_PREFETCHED], pairs[2 * MAX_PREFETCHED];
    size_t lists = 2 * (count < MAX_PREFETCHED ? count : MAX_PREFETCHED);
    for (size_t i = 0; i < lists; i++) {
        uint32_t id = bodies[i] = i % 2 ? events[i / 2].b : events[i / 2].a;
        pairs[i] = world->broad_phase.pair_lists.items[id].first;
        prefetch_range(body_at(engine, id), body_at(engine, id) + 1);
        prefetch_range(&engine->sims[id], &engine->sims[id].island);
        prefetch(&engine->paths[id]);
        prefetch(&world->broad_phase.proxies.items[id]);
        prefetch(&world->events.counts[id]);
    }
    for (int depth = 0; lists && depth < MAX_PREFETCHED_PAIRS; depth++) {
        size_t unfinished = 0;
        for (size_t i = 0; i < lists; i++) {
            if (pairs[i] == NO_PAIR)
                continue;
            const Pair *pair = pair_at(engine, pairs[i]);
            prefetch(&engine->paths[pair_other(pair, bodies[i])]);
            pairs[unfinished] = pair_next(pair, bodies[i]);
            bodies[unfinished++] = bodies[i];
        }
        lists = unfinished;
    }
}

// When most bodies are renewed, it is quicker to go through all the pairs in order.
void events_predict(Engine *engine) {
    const World *world = engine->world;
    EventQueue *queue = &engine->events;
    bool is_most = engine->renewed.count > BODIES_PER_TASK &&
                   2 * engine->renewed.count > world->moving.count;
    size_t tasks = is_most ? engine_parallel_for(engine, world->broad_phase.pairs.count,
                                                 PAIRS_PER_TASK, predict_by_pair, engine)
                           : engine_parallel_for(engine, engine->renewed.count, BODIES_PER_TASK,
                                                 predict_by_body, engine);
    bool uses_buckets = is_most && !event_queue_has_buckets(queue);
    for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
        if (uses_buckets)
            event_queue_add(queue, &output->events);
        for (size_t i = 0; !uses_buckets && i < output->events.count; i++)
            event_queue_push(queue, output->events.items[i]);
    }
    if (!uses_buckets)
        return;
    queue->prefetch = engine->renewed.count >= MIN_PREFETCHED_BODIES ? prefetch_events : NULL;
    queue->context = engine;
    event_queue_sort(queue, engine->now, engine->flight_end);
}

// A sphere that has bounced needs no island, so its pairs are predicted again at once.
__attribute__((flatten)) static void renew_sphere(Engine *engine, uint32_t id, uint32_t except) {
    const RigidBody *body = body_at(engine, id);
    world_move_proxy(engine->world, id, body->collider.pose, body->motion,
                     engine->flight_end - engine->now);
    FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
        Pair *pair = pair_at(engine, index);
        double time =
            pair_other(pair, id) == except ? INFINITY : predict(engine, pair, engine->outputs.items);
        if (time < INFINITY)
            event_queue_push(&engine->events, pair_event(engine, pair, time));
    }
}

static void process_impact(Engine *engine, const Event *event) {
    const uint32_t ids[] = {event->a, event->b};
    Pair *pair = broad_phase_find_pair(&engine->world->broad_phase, event->a, event->b);
    if (!pair)
        return;
    double costs[2];
    for (int k = 0; k < 2; k++)
        costs[k] = engine->sims[ids[k]].time == engine->now ? INSTANT_COST : IMPACT_COST;
    const BodyPath *a = &engine->paths[event->a], *b = &engine->paths[event->b];
    bool is_speculative = a->is_busy || b->is_busy || a->is_soft || b->is_soft;
    double restitution = is_speculative ? NAN : impact_resolve_spheres(engine, pair);
    bool stays_free = !isnan(restitution);
    if (!stays_free) {
        path_interrupt(engine, event->a);
        path_interrupt(engine, event->b);
        restitution = is_speculative ? NAN : impact_resolve(engine, pair);
        pair->flags |= isnan(restitution) ? PAIR_ARRIVED : 0;
    }
    double loss = isnan(restitution) ? ARRIVAL_LOSS : 1 - restitution;
    for (int k = 0; k < 2; k++)
        if (is_dynamic(engine, ids[k]))
            path_add_cost(engine, ids[k], costs[k] + INELASTIC_COST * loss * loss);
    for (int k = 0; k < 2 && stays_free; k++)
        if (is_dynamic(engine, ids[k]))
            renew_sphere(engine, ids[k], k && is_dynamic(engine, ids[0]) ? ids[0] : STEP_END);
}

// Ends of steps come first in the queue, so they are finished together. An impact at the end of the
// span is found again in the next.
void events_process(Engine *engine) {
    engine->batch.count = 0;
    for (Event event; event_queue_pop(&engine->events, engine->now, &event);) {
        if (event.b != STEP_END && engine->batch.count)
            islands_finish(engine);
        if (engine->paths[event.a].version != event.version_a)
            continue;
        if (event.b == STEP_END)
            ARRAY_PUSH(engine->batch, engine->sims[event.a].island);
        else if (engine->paths[event.b].version == event.version_b && engine->now < engine->span)
            process_impact(engine, &event);
    }
    if (engine->batch.count)
        islands_finish(engine);
}
