// Predicts times of impact, and takes the events in order.
#include "physics/engine/fracture.h"

enum { BODIES_PER_TASK = 64, PAIRS_PER_TASK = 1024, PREFETCH_DISTANCE = 48 };
enum { MIN_PREFETCHED_BODIES = 8192 };

// What an event costs its bodies; see BodySim.busy_level. Wholly inelastic impacts can go on
// without end (inelastic collapse), and so can those at one instant, when a body is jammed between
// others.
#define IMPACT_COST (1.0 / 32768)
#define INELASTIC_COST (1.0 / 24)
#define INSTANT_COST (1.0 / 256)
#define ARRIVAL_LOSS                                                                               \
    0.2 // an arrival with no impact, as on the next tile, counts as losing this much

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
    if ((pair->stamp == engine->stamp &&
         pair_is_clear(engine, pair,
                       engine->bounds[pair->a].reach + engine->bounds[pair->b].reach)) ||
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

// A free sphere and anything else need more than their paths.
static inline void prefetch_obstacle_pair(const Engine *engine, const Pair *pair) {
    bool is_first = engine->paths[pair->a].is_free_sphere;
    if (is_first == engine->paths[pair->b].is_free_sphere)
        return;
    uint32_t id = is_first ? pair->a : pair->b;
    prefetch_range(body_at(engine, id), body_at(engine, id) + 1);
    prefetch_range(&engine->sims[id], &engine->sims[id + 1]);
    prefetch(&engine->sims[id + 1].first_joint);
}

__attribute__((flatten)) static void predict_by_pair(void *context, PoolRange range) {
    const Engine *engine = context;
    TaskOutput *output = &engine->outputs.items[range.index];
    output->events.count = 0;
    size_t count = engine->world->broad_phase.pairs.count;
    for (size_t index = range.first; index < range.end; index++) {
        Pair *pair = pair_at(engine, index);
        if (index + PREFETCH_DISTANCE < count) {
            prefetch(&engine->paths[pair[PREFETCH_DISTANCE].a]);
            prefetch(&engine->paths[pair[PREFETCH_DISTANCE].b]);
            prefetch_obstacle_pair(engine, pair + PREFETCH_DISTANCE / 4);
        }
        if (is_renewed(engine, pair->a) || is_renewed(engine, pair->b))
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

static inline bool is_current(const Engine *engine, const Event *event) {
    return engine->paths[event->a].version == event->version_a &&
           (event->b == STEP_END || engine->paths[event->b].version == event->version_b);
}

// For the first `depth` of a body's pairs and their other bodies, and then one more pair.
static inline void prefetch_pairs(const Engine *engine, uint32_t id, int depth) {
    uint32_t index = engine->world->broad_phase.pair_lists.items[id].first;
    for (; depth-- && index != NO_PAIR; index = pair_next(pair_at(engine, index), id))
        prefetch(&engine->paths[pair_other(pair_at(engine, index), id)]);
    if (index != NO_PAIR)
        prefetch_range(pair_at(engine, index), pair_at(engine, index) + 1);
}

static inline void prefetch_body(const Engine *engine, uint32_t id) {
    const Proxy *proxy = &engine->world->broad_phase.proxies.items[id];
    prefetch_range(body_at(engine, id), body_at(engine, id) + 1);
    prefetch_range(&engine->sims[id], &engine->sims[id].island);
    prefetch_range(proxy, proxy + 1);
    prefetch(&engine->world->events.counts[id]);
    prefetch_pairs(engine, id, 0);
}

// Impacts come from all over the world, so each would miss the cache many times over. This is a
// software pipeline: each stage reads what the one before has prefetched.
static inline void prefetch_events(const Engine *engine) {
    const Event *event = event_queue_peek(&engine->events, 8);
    if (!event || engine->world->moving.count < MIN_PREFETCHED_BODIES)
        return;
    UNROLLED for (int side = 0; side < 2; side++) {
        uint32_t id = side ? event->b : event->a;
        prefetch(&engine->paths[id]);
        prefetch(&engine->world->broad_phase.pair_lists.items[id]);
        prefetch_body(engine, side ? event[-2].b : event[-2].a);
        UNROLLED for (int depth = 1; depth <= 4; depth++)
            prefetch_pairs(engine, side ? event[-3 - depth].b : event[-3 - depth].a, depth);
    }
    const Event *soon = engine->events.heap.items;
    if (engine->events.heap.count && soon->b != STEP_END && soon->time < event[-4].time) {
        UNROLLED for (int side = 0; side < 2; side++) {
            prefetch_body(engine, side ? soon->b : soon->a);
            prefetch_pairs(engine, side ? soon->b : soon->a, 2);
        }
    }
}

// When most bodies are renewed, it is quicker to go through all the pairs in order.
void events_predict(Engine *engine) {
    const World *world = engine->world;
    EventQueue *queue = &engine->events;
    bool is_most =
        engine->renewed.count > BODIES_PER_TASK && 2 * engine->renewed.count > world->moving.count;
    size_t tasks = is_most ? engine_parallel_for(engine, world->broad_phase.pairs.count,
                                                 PAIRS_PER_TASK, predict_by_pair, engine)
                           : engine_parallel_for(engine, engine->renewed.count, BODIES_PER_TASK,
                                                 predict_by_body, engine);
    bool sorts = is_most && !event_queue_peek(queue, 0);
    for (const TaskOutput *output = engine->outputs.items; tasks--; output++) {
        if (sorts)
            event_queue_add(queue, &output->events);
        for (size_t i = 0; !sorts && i < output->events.count; i++)
            event_queue_push(queue, output->events.items[i]);
    }
    if (sorts)
        event_queue_sort(queue, engine->now, engine->flight_end);
}

// A sphere that has bounced needs no island, so its pairs are predicted again at once.
__attribute__((flatten)) static void renew_sphere(Engine *engine, uint32_t id, uint32_t except) {
    world_move_proxy(engine->world, id, engine->flight_end - engine->now);
    FOR_EACH_PAIR_OF(index, &engine->world->broad_phase, id) {
        Pair *pair = pair_at(engine, index);
        double time = pair_other(pair, id) == except ? INFINITY
                                                     : predict(engine, pair, engine->outputs.items);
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
        if (fracture_is_pending(engine)) // the pair is found again once that body has broken
            return;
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
        prefetch_events(engine);
        if (!is_current(engine, &event))
            continue;
        if (event.b == STEP_END)
            island_list_add(&engine->batch, engine->sims[event.a].island);
        else if (engine->now < engine->span)
            process_impact(engine, &event);
        if (!engine->batch.count && fracture_is_pending(engine))
            fracture_break_pending(engine);
    }
    if (engine->batch.count)
        islands_finish(engine);
    if (fracture_is_pending(engine))
        fracture_break_pending(engine);
}
