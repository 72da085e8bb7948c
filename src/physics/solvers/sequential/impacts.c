// The TOI event loop: impacts between free bodies, each at its exact time and earliest first. An
// impact changes two paths, so only those two bodies' pairs are predicted again; the rest of the
// world is not stopped.
#include "physics/solvers/sequential/time_of_impact.h"

enum {
    // A body may take this many elastic impacts in a step, but only 16 wholly inelastic ones. Those
    // can go on without end (inelastic collapse), so its island then takes over.
    MAX_IMPACT_COST = 1 << 15,
    INELASTIC_COST = MAX_IMPACT_COST / 16,
    // Likewise 256 at one instant, which is a body jammed between others.
    INSTANT_COST = MAX_IMPACT_COST / 256,
};

enum { MAX_PREFETCHED = 32, MAX_PREFETCHED_PAIRS = 8, PREFETCH_DISTANCE = 16 };

static inline double predict(const Sequential *solver, Pair *pair, double now, bool step_begins) {
    const BodyPath *a = &solver->paths[pair->a], *b = &solver->paths[pair->b];
    if (pair_skips_toi(solver, pair) || !pair_is_active(solver, pair))
        return INFINITY;
    bool both_free_spheres = a->is_sphere && b->is_sphere && a->in_free_fall && b->in_free_fall &&
                             !(pair->flags & PAIR_LOADED);
    double time = both_free_spheres ? sphere_time_of_impact(solver, pair, now, step_begins) : NAN;
    return isnan(time) ? time_of_impact(solver, pair, now, step_begins) : time;
}

static ToiEvent make_event(const Sequential *solver, size_t index, double time) {
    const Pair *pair = pair_at(solver, index);
    return (ToiEvent){time, 0, (uint32_t)index, solver->paths[pair->a].version,
                      solver->paths[pair->b].version};
}

static bool is_persistent(const Sequential *solver, const Pair *pair) {
    return (pair->flags & ~(uint32_t)PAIR_HIT_FLAGS) || pair_skips_toi(solver, pair);
}

__attribute__((flatten)) static void predict_task(void *state, PoolRange range) {
    const Sequential *solver = state;
    TaskOutput *output = &solver->outputs.items[range.index];
    bool persistent = false;
    output->events.count = 0;
    for (size_t index = range.first; index < range.end; index++) {
        Pair *pair = pair_at(solver, index);
        if (index + PREFETCH_DISTANCE < range.end) {
            prefetch(&solver->paths[pair[PREFETCH_DISTANCE].a]);
            prefetch(&solver->paths[pair[PREFETCH_DISTANCE].b]);
        }
        double time = predict(solver, pair, 0, true);
        if (time < INFINITY)
            ARRAY_PUSH(output->events, make_event(solver, index, time));
        persistent |= pair->contact || is_persistent(solver, pair);
    }
    output->has_persistent = persistent;
}

static void repredict_pair(Sequential *solver, uint32_t index, double now) {
    Pair *pair = pair_at(solver, index);
    double time = predict(solver, pair, now, false);
    if (time < INFINITY)
        event_queue_push(&solver->events, make_event(solver, index, time));
    solver->has_persistent |= is_persistent(solver, pair);
}

__attribute__((flatten)) static void repredict_body(Sequential *solver, uint32_t body,
                                                    uint32_t except, double now) {
    if (rigid_body_is_fixed(body_at(solver, body)))
        return;
    FOR_EACH_PAIR_OF(index, &solver->world->broad_phase, body) {
        if (index != except)
            repredict_pair(solver, index, now);
    }
}

// Whether it has supports, all fixed, and this change of velocity lifts it clear for the step.
static bool is_launched(const Sequential *solver, uint32_t index, Vec3 change) {
    bool supported = false;
    FOR_EACH_PAIR_OF(k, &solver->world->broad_phase, index) {
        const Pair *pair = pair_at(solver, k);
        if (!(pair->flags & PAIR_LOADED))
            continue;
        double normal_speed = vec3_dot(change, pair->contact->normal) * (pair->b == index ? 1 : -1);
        if (!rigid_body_is_fixed(body_at(solver, pair_other(pair, index))) ||
            normal_speed <= 2 * solver->world->gravity * solver->step)
            return false;
        supported = true;
    }
    return supported;
}

// It falls from this time on, but keeps what its supports have given it so far.
static void launch(const Sequential *solver, uint32_t index, PathOffset *offset) {
    SequentialBody *sim = &solver->sims[index];
    Vec3 *velocity = &body_at(solver, index)->motion.velocity;
    Vec3 support = vec3_sub(sim->acceleration, solver->world->physics->gravity);
    *velocity = vec3_add_scaled(*velocity, support, offset->time);
    offset->translation =
        vec3_add_scaled(offset->translation, support, -offset->time * offset->time / 2);
    sim->acceleration = solver->world->physics->gravity;
}

static void apply_impact(Sequential *solver, uint32_t index, const SweptBody *swept, Twist after,
                         double time, double restitution) {
    RigidBody *body = body_at(solver, index);
    if (rigid_body_is_fixed(body))
        return;
    SequentialBody *sim = &solver->sims[index];
    if (!sim->offset) {
        sim->offset = (uint32_t)solver->offsets.count;
        ARRAY_PUSH(solver->offsets, (PathOffset){.orientation = body->collider.pose.orientation});
    }
    PathOffset *offset = &solver->offsets.items[sim->offset];
    Vec3 change = vec3_sub(after.velocity, swept->motion.velocity);
    rigid_body_integrate_rotation(body, time - offset->time, &offset->orientation,
                                  &body->motion.spin);
    offset->impact_cost += time == offset->time ? INSTANT_COST : 0;
    offset->impact_cost += 1 + (uint32_t)(INELASTIC_COST * (1 - restitution) * (1 - restitution));
    offset->time = time;
    offset->translation = vec3_add_scaled(offset->translation, change, -time);
    offset->rotation =
        vec3_add_scaled(offset->rotation, vec3_sub(after.spin, body->motion.spin), -time);
    body->motion = (Twist){vec3_add(body->motion.velocity, change), after.spin};

    BodyPath *path = &solver->paths[index];
    if (!path->in_free_fall && path->is_sphere && is_launched(solver, index, change))
        launch(solver, index, offset);
    path->origin = vec3_add(body->collider.pose.position, offset->translation);
    path->velocity = body->motion.velocity;
    path->version++;
    path->asleep = false;
    path->skips_toi = offset->impact_cost > MAX_IMPACT_COST;
    Pose pose = {swept->collider.pose.position, offset->orientation};
    world_record_bounce(solver->world,
                        (Bounce){index, solver->step_start + time, pose, swept->motion, after});
    world_move_proxy(solver->world, index, pose, after, solver->step - time);
}

static bool had_impact_since(const Sequential *solver, uint32_t body, double since) {
    return rigid_body_is_fixed(body_at(solver, body)) ||
           (solver->sims[body].offset && path_offset(solver, body)->time >= since);
}

// An impulse may run to and fro along a row of touching bodies in no time, which is only one hit.
static bool is_new_hit(const Sequential *solver, const Pair *pair, double time, double instant) {
    if (pair->flags & PAIR_TOUCHING)
        return false;
    return !(pair->flags & PAIR_REBOUNDED) || !had_impact_since(solver, pair->a, time - instant) ||
           !had_impact_since(solver, pair->b, time - instant);
}

static void record_impact(Sequential *solver, const PairImpact *impact, double time) {
    Pair *pair = pair_at(solver, impact->pair);
    const ToiPair *toi = &impact->toi;
    if (is_new_hit(solver, pair, time, 1e-3 * toi->slop / impact->speed))
        world_record_impact(solver->world,
                            (Impact){solver->step_start + time, pair->a, pair->b, impact->position,
                                     toi->manifold.normal, impact->speed, impact->impulse});
    // A rebound that will clear the surface ends the contact, even if they meet again in this step.
    double rebound = impact->material.restitution * impact->speed;
    bool clears =
        rebound > toi->rest_speed &&
        rebound * rebound > 2 * toi_normal_acceleration(toi) * RELEASE_SLOPS * toi->slop &&
        toi->manifold.separation > -toi->slop;
    pair->flags = clears ? (pair->flags & ~(uint32_t)PAIR_TOUCHING) | PAIR_REBOUNDED
                         : pair->flags | PAIR_TOUCHING;
}

// A box that lands on several fixed bodies at once takes those impacts together. In turn, they
// would set it spinning. Returns how many impacts there are then.
static size_t add_other_supports(const Sequential *solver, PairImpact *impacts, double time) {
    const Pair *first = pair_at(solver, impacts->pair);
    uint32_t body = rigid_body_is_fixed(impacts->toi.a.body) ? first->b : first->a;
    size_t count = 1;
    if (pair_both_move(impacts->toi.a.body, impacts->toi.b.body) ||
        !rigid_body_is_moving_nonsphere(body_at(solver, body)))
        return count;
    FOR_EACH_PAIR_OF(index, &solver->world->broad_phase, body) {
        const Pair *pair = pair_at(solver, index);
        if (pair == first || count == MAX_SIMULTANEOUS_IMPACTS ||
            !rigid_body_is_fixed(body_at(solver, pair_other(pair, body))))
            continue;
        impacts[count].pair = index;
        toi_evaluate(solver, pair, time, &impacts[count].toi);
        count += toi_is_impact(&impacts[count].toi);
    }
    return count;
}

static void resolve_event(Sequential *solver, uint32_t index, double time) {
    PairImpact impacts[MAX_SIMULTANEOUS_IMPACTS], *impact = impacts;
    Pair pair = *pair_at(solver, index); // an impact may reallocate the pairs
    impact->pair = index;
    toi_evaluate(solver, &pair, time, &impact->toi);
    size_t count = add_other_supports(solver, impacts, time);
    impact_compute_impulses(solver, impacts, count);
    for (size_t i = 0; i < count; i++)
        record_impact(solver, &impacts[i], time);
    apply_impact(solver, pair.a, &impact->toi.a, impact->a, time, impact->material.restitution);
    apply_impact(solver, pair.b, &impact->toi.b, impact->b, time, impact->material.restitution);
}

// Impacts come from all over the world, so each would miss the cache many times over. Walking many
// bodies' pair lists side by side lets those misses overlap.
static void prefetch_impacts(const Sequential *solver, const ToiEvent *events, size_t count) {
    const World *world = solver->world;
    uint32_t bodies[2 * MAX_PREFETCHED], pairs[2 * MAX_PREFETCHED];
    count = count < MAX_PREFETCHED ? count : MAX_PREFETCHED;
    for (size_t i = 0; i < count; i++) {
        bodies[2 * i] = pair_at(solver, events[i].pair)->a;
        bodies[2 * i + 1] = pair_at(solver, events[i].pair)->b;
    }
    size_t lists = 2 * count;
    for (size_t i = 0; i < lists; i++) {
        pairs[i] = world->broad_phase.first_pairs.items[bodies[i]];
        prefetch_range(body_at(solver, bodies[i]), body_at(solver, bodies[i]) + 1);
        prefetch_range(solver->sims + bodies[i], solver->sims + bodies[i] + 1);
        prefetch(&world->broad_phase.proxies.items[bodies[i]]);
        prefetch(&world->events.counts[bodies[i]]);
    }
    for (int depth = 0; lists && depth < MAX_PREFETCHED_PAIRS; depth++) {
        size_t unfinished = 0;
        for (size_t i = 0; i < lists; i++) {
            const Pair *pair = pair_at(solver, pairs[i]);
            prefetch(&solver->paths[pair_other(pair, bodies[i])]);
            pairs[unfinished] = pair_next(pair, bodies[i]);
            bodies[unfinished] = bodies[i];
            unfinished += pairs[unfinished] != NO_PAIR;
        }
        lists = unfinished;
    }
}

static bool pop_event(Sequential *solver, ToiEvent *earliest) {
    for (EventBucket bucket; event_queue_open_bucket(&solver->events, &bucket);)
        if (solver->moving_count > BODIES_PER_TASK)
            prefetch_impacts(solver, bucket.items, bucket.count);
    return event_queue_pop(&solver->events, earliest);
}

void impacts_resolve(Sequential *solver) {
    size_t tasks = sequential_parallel_for(solver, solver->world->broad_phase.pairs.count,
                                           PAIRS_PER_TASK, predict_task);
    solver->has_persistent = false;
    for (const TaskOutput *output = solver->outputs.items; tasks--; output++) {
        solver->has_persistent |= output->has_persistent;
        event_queue_add_initial(&solver->events, &output->events);
    }
    event_queue_begin(&solver->events, solver->step);
    for (ToiEvent next; pop_event(solver, &next);) {
        Pair pair = *pair_at(solver, next.pair);
        if (solver->paths[pair.a].version != next.version_a ||
            solver->paths[pair.b].version != next.version_b)
            continue;
        resolve_event(solver, next.pair, next.time);
        repredict_pair(solver, next.pair, next.time);
        repredict_body(solver, pair.a, next.pair, next.time);
        repredict_body(solver, pair.b, next.pair, next.time);
    }
}
