// Impacts between free bodies, each at its exact time and earliest first. An impact changes two
// paths, so only those two bodies' pairs are predicted again; the rest of the world is not stopped.
#include "physics/solvers/sequential/time_of_impact.h"

enum {
    // A body may take this many elastic impacts in a step, but only 16 wholly inelastic ones. Those
    // can go on without end (inelastic collapse), so its island then takes over.
    MAX_STRAIN = 1 << 15,
    INELASTIC_STRAIN = MAX_STRAIN / 16,
    // Likewise 256 at one instant, which is a body jammed between others.
    INSTANT_STRAIN = MAX_STRAIN / 256,
};

enum { MAX_PREFETCHED = 32, MAX_PREFETCHED_PAIRS = 8, PAIRS_AHEAD = 16 };

static inline double predict(const Sequential *solver, Pair *pair, double now, bool step_begins) {
    const Track *a = &solver->tracks[pair->a], *b = &solver->tracks[pair->b];
    if (pair_is_crowded(solver, pair) || !pair_is_active(solver, pair))
        return INFINITY;
    bool alike = a->ball && b->ball && a->falling && b->falling && !(pair->flags & PAIR_LOADED);
    double time = alike ? balls_predict(solver, pair, now, step_begins) : NAN;
    return isnan(time) ? encounter_predict(solver, pair, now, step_begins) : time;
}

static Forecast forecast_for(const Sequential *solver, size_t index, double time) {
    const Pair *pair = pair_at(solver, index);
    return (Forecast){time, 0, (uint32_t)index, solver->tracks[pair->a].version,
                      solver->tracks[pair->b].version};
}

static bool is_lasting(const Sequential *solver, const Pair *pair) {
    return (pair->flags & ~(uint32_t)PAIR_MET) || pair_is_crowded(solver, pair);
}

__attribute__((flatten)) static void predict_first(void *state, Piece piece) {
    const Sequential *solver = state;
    Findings *found = &solver->findings.items[piece.index];
    bool lasting = false;
    found->forecasts.count = 0;
    for (size_t index = piece.first; index < piece.end; index++) {
        Pair *pair = pair_at(solver, index);
        if (index + PAIRS_AHEAD < piece.end) {
            prefetch(&solver->tracks[pair[PAIRS_AHEAD].a]);
            prefetch(&solver->tracks[pair[PAIRS_AHEAD].b]);
        }
        double time = predict(solver, pair, 0, true);
        if (time < INFINITY)
            ARRAY_PUSH(found->forecasts, forecast_for(solver, index, time));
        lasting |= pair->contact || is_lasting(solver, pair);
    }
    found->lasting = lasting;
}

static void predict_pair_again(Sequential *solver, uint32_t index, double now) {
    Pair *pair = pair_at(solver, index);
    double time = predict(solver, pair, now, false);
    if (time < INFINITY)
        agenda_add(&solver->agenda, forecast_for(solver, index, time));
    solver->lasting |= is_lasting(solver, pair);
}

__attribute__((flatten)) static void predict_body_again(Sequential *solver, uint32_t body,
                                                        uint32_t except, double now) {
    if (rigid_body_is_fixed(body_at(solver, body)))
        return;
    FOR_EACH_PAIR_OF(index, &solver->world->broad, body) {
        if (index != except)
            predict_pair_again(solver, index, now);
    }
}

// Whether it has supports, all fixed, and this change of velocity lifts it clear for the step.
static bool is_launched(const Sequential *solver, uint32_t index, Vec3 change) {
    bool supported = false;
    FOR_EACH_PAIR_OF(k, &solver->world->broad, index) {
        const Pair *pair = pair_at(solver, k);
        if (!(pair->flags & PAIR_LOADED))
            continue;
        double parting = vec3_dot(change, pair->contact->normal) * (pair->b == index ? 1 : -1);
        if (!rigid_body_is_fixed(body_at(solver, pair_other(pair, index))) ||
            parting <= 2 * solver->world->gravity * solver->step)
            return false;
        supported = true;
    }
    return supported;
}

// It falls from this time on, but keeps what its supports have given it so far.
static void launch(const Sequential *solver, uint32_t index, Detour *detour) {
    Mover *mover = &solver->movers[index];
    Vec3 *velocity = &body_at(solver, index)->motion.velocity;
    Vec3 support = vec3_sub(mover->acceleration, solver->world->physics->gravity);
    *velocity = vec3_add_scaled(*velocity, support, detour->time);
    detour->shift = vec3_add_scaled(detour->shift, support, -detour->time * detour->time / 2);
    mover->acceleration = solver->world->physics->gravity;
}

static void deflect(Sequential *solver, uint32_t index, const Flight *flight, Twist after,
                    double time, double restitution) {
    RigidBody *body = body_at(solver, index);
    if (rigid_body_is_fixed(body))
        return;
    Mover *mover = &solver->movers[index];
    if (!mover->detour) {
        mover->detour = (uint32_t)solver->detours.count;
        ARRAY_PUSH(solver->detours, (Detour){.orientation = body->collider.pose.orientation});
    }
    Detour *detour = &solver->detours.items[mover->detour];
    Vec3 change = vec3_sub(after.velocity, flight->motion.velocity);
    rigid_body_tumble(body, time - detour->time, &detour->orientation, &body->motion.spin);
    detour->strain += time == detour->time ? INSTANT_STRAIN : 0;
    detour->strain += 1 + (uint32_t)(INELASTIC_STRAIN * (1 - restitution) * (1 - restitution));
    detour->time = time;
    detour->shift = vec3_add_scaled(detour->shift, change, -time);
    detour->turn = vec3_add_scaled(detour->turn, vec3_sub(after.spin, body->motion.spin), -time);
    body->motion = (Twist){vec3_add(body->motion.velocity, change), after.spin};

    Track *track = &solver->tracks[index];
    if (!track->falling && track->ball && is_launched(solver, index, change))
        launch(solver, index, detour);
    track->origin = vec3_add(body->collider.pose.position, detour->shift);
    track->velocity = body->motion.velocity;
    track->version++;
    track->asleep = false;
    track->crowded = detour->strain > MAX_STRAIN;
    Pose pose = {flight->collider.pose.position, detour->orientation};
    world_note_bounce(solver->world,
                      (Bounce){index, solver->step_start + time, pose, flight->motion, after});
    world_follow(solver->world, index, pose, after, solver->step - time);
}

static bool was_just_deflected(const Sequential *solver, uint32_t body, double since) {
    return rigid_body_is_fixed(body_at(solver, body)) ||
           (solver->movers[body].detour && detour_of(solver, body)->time >= since);
}

// A blow may run to and fro along a row of touching bodies in no time, which is only one hit.
static bool is_new_hit(const Sequential *solver, const Pair *pair, double time, double instant) {
    if (pair->flags & PAIR_TOUCHING)
        return false;
    return !(pair->flags & PAIR_REBOUNDED) ||
           !was_just_deflected(solver, pair->a, time - instant) ||
           !was_just_deflected(solver, pair->b, time - instant);
}

static void note_blow(Sequential *solver, const Blow *blow, double time) {
    Pair *pair = pair_at(solver, blow->pair);
    const Encounter *encounter = &blow->encounter;
    if (is_new_hit(solver, pair, time, 1e-3 * encounter->slop / blow->speed))
        world_note_impact(solver->world,
                          (Impact){solver->step_start + time, pair->a, pair->b, blow->position,
                                   encounter->manifold.normal, blow->speed, blow->impulse});
    // A rebound that will clear the surface ends the contact, even if they meet again in this step.
    double rebound = blow->grip.restitution * blow->speed;
    bool clears =
        rebound > encounter->rest_speed &&
        rebound * rebound > 2 * encounter_pull(encounter) * RELEASE_SLOPS * encounter->slop &&
        encounter->manifold.separation > -encounter->slop;
    pair->flags = clears ? (pair->flags & ~(uint32_t)PAIR_TOUCHING) | PAIR_REBOUNDED
                         : pair->flags | PAIR_TOUCHING;
}

// Fixed bodies are all one thing to a box that lands on several at once. Taken in turn, they would
// set it spinning. Returns how many blows there are then.
static size_t add_other_supports(const Sequential *solver, Blow *blows, double time) {
    const Pair *first = pair_at(solver, blows->pair);
    uint32_t body = rigid_body_is_fixed(blows->encounter.a.body) ? first->b : first->a;
    size_t count = 1;
    if (both_move(blows->encounter.a.body, blows->encounter.b.body) ||
        !has_corners(body_at(solver, body)))
        return count;
    FOR_EACH_PAIR_OF(index, &solver->world->broad, body) {
        const Pair *pair = pair_at(solver, index);
        if (pair == first || count == MAX_BLOWS_AT_ONCE ||
            !rigid_body_is_fixed(body_at(solver, pair_other(pair, body))))
            continue;
        blows[count].pair = index;
        encounter_at(solver, pair, time, &blows[count].encounter);
        count += encounter_is_impact(&blows[count].encounter);
    }
    return count;
}

static void collide_now(Sequential *solver, uint32_t index, double time) {
    Blow blows[MAX_BLOWS_AT_ONCE], *blow = blows;
    Pair pair = *pair_at(solver, index); // deflecting may move the pairs in memory
    blow->pair = index;
    encounter_at(solver, &pair, time, &blow->encounter);
    size_t count = add_other_supports(solver, blows, time);
    blows_resolve(solver, blows, count);
    for (size_t i = 0; i < count; i++)
        note_blow(solver, &blows[i], time);
    deflect(solver, pair.a, &blow->encounter.a, blow->a, time, blow->grip.restitution);
    deflect(solver, pair.b, &blow->encounter.b, blow->b, time, blow->grip.restitution);
}

// Impacts come from all over the world, so each would wait for memory many times over. Walking
// many bodies' lists of pairs side by side lets those waits overlap.
static void prefetch_impacts(const Sequential *solver, const Forecast *forecasts, size_t count) {
    const World *world = solver->world;
    uint32_t bodies[2 * MAX_PREFETCHED], pairs[2 * MAX_PREFETCHED];
    count = count < MAX_PREFETCHED ? count : MAX_PREFETCHED;
    for (size_t i = 0; i < count; i++) {
        bodies[2 * i] = pair_at(solver, forecasts[i].pair)->a;
        bodies[2 * i + 1] = pair_at(solver, forecasts[i].pair)->b;
    }
    size_t walks = 2 * count;
    for (size_t i = 0; i < walks; i++) {
        pairs[i] = world->broad.first_pairs.items[bodies[i]];
        prefetch_range(body_at(solver, bodies[i]), body_at(solver, bodies[i]) + 1);
        prefetch_range(solver->movers + bodies[i], solver->movers + bodies[i] + 1);
        prefetch(&world->broad.proxies.items[bodies[i]]);
        prefetch(&world->record.tallies[bodies[i]]);
    }
    for (int depth = 0; walks && depth < MAX_PREFETCHED_PAIRS; depth++) {
        size_t unfinished = 0;
        for (size_t i = 0; i < walks; i++) {
            const Pair *pair = pair_at(solver, pairs[i]);
            prefetch(&solver->tracks[pair_other(pair, bodies[i])]);
            pairs[unfinished] = pair_next(pair, bodies[i]);
            bodies[unfinished] = bodies[i];
            unfinished += pairs[unfinished] != NO_PAIR;
        }
        walks = unfinished;
    }
}

static bool take_earliest(Sequential *solver, Forecast *earliest) {
    for (Slice slice; agenda_open_slice(&solver->agenda, &slice);)
        if (solver->tracked > BODIES_PER_TASK)
            prefetch_impacts(solver, slice.items, slice.count);
    return agenda_take(&solver->agenda, earliest);
}

void impacts_resolve(Sequential *solver) {
    size_t pieces =
        sequential_survey(solver, solver->world->broad.pairs.count, PAIRS_PER_TASK, predict_first);
    solver->lasting = false;
    for (const Findings *found = solver->findings.items; pieces--; found++) {
        solver->lasting |= found->lasting;
        agenda_expect(&solver->agenda, &found->forecasts);
    }
    agenda_begin(&solver->agenda, solver->step);
    for (Forecast next; take_earliest(solver, &next);) {
        Pair pair = *pair_at(solver, next.pair);
        if (solver->tracks[pair.a].version != next.version_a ||
            solver->tracks[pair.b].version != next.version_b)
            continue;
        collide_now(solver, next.pair, next.time);
        predict_pair_again(solver, next.pair, next.time);
        predict_body_again(solver, pair.a, next.pair, next.time);
        predict_body_again(solver, pair.b, next.pair, next.time);
    }
}
