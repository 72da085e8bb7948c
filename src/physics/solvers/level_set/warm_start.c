// Warm starting, for the `shock` solver: carries each contact's force from step to step. Shock
// propagation stops a body without pressing on those below, so iterations that began from nothing
// would never bring the weight of a tall stack to its foot, and the stack could stand however far
// it leaned.
#include "physics/solvers/level_set/impulse.h"

// A cached force grows by at most this many of its two bodies' weights in a step. So the weight of
// a pile builds up, but an impact is not repeated.
#define MAX_GROWTH 2

static double total_normal_impulse(const LevelSet *solver, const LevelSetContact *contact) {
    double total = 0;
    for (size_t i = 0; i < contact->count; i++)
        total += solver->points.items[contact->first + i].normal_impulse;
    return total;
}

// The pair's flags hold the index where it was cached, which may since have gone to another.
static const CachedPair *find_cached(const LevelSet *solver, const Pair *pair) {
    size_t index = pair->flags >> PAIR_CACHE_SHIFT;
    if (index >= solver->cached_pairs.count)
        return NULL;
    const CachedPair *cached = &solver->cached_pairs.items[index];
    return cached->a == pair->a && cached->b == pair->b ? cached : NULL;
}

static void apply_cached(LevelSet *solver, LevelSetContact *contact, const CachedPair *cached) {
    double duration = cached->fraction * solver->step;
    for (size_t i = 0; i < contact->count; i++) {
        LevelSetPoint *point = &solver->points.items[contact->first + i];
        for (size_t k = 0; k < cached->count; k++) {
            const CachedPoint *old = &solver->cached_points.items[cached->first + k];
            if (old->feature != point->sample.feature)
                continue;
            Vec3 normal = point->sample.normal;
            point->normal_impulse = scalar_max(vec3_dot(old->force, normal), 0) * duration;
            point->friction = vec3_scale(vec3_reject(old->force, normal), duration);
            impulse_apply(contact->a, contact->b, &point->sample,
                          vec3_add_scaled(point->friction, normal, point->normal_impulse));
            contact->warm_impulse += point->normal_impulse;
        }
    }
}

void warm_start_apply(LevelSet *solver) {
    for (size_t i = 0; i < solver->contacts.count; i++) {
        LevelSetContact *contact = &solver->contacts.items[i];
        const CachedPair *cached =
            find_cached(solver, &solver->world->broad_phase.pairs.items[contact->pair]);
        if (cached)
            apply_cached(solver, contact, cached);
    }
}

void warm_start_store(LevelSet *solver) {
    solver->cached_pairs.count = solver->cached_points.count = 0;
    for (uint32_t i = 0; i < solver->contacts.count; i++) {
        const LevelSetContact *contact = &solver->contacts.items[i];
        Pair *pair = &solver->world->broad_phase.pairs.items[contact->pair];
        CachedPair cached = {pair->a, pair->b, .first = solver->cached_points.count,
                             .normal_impulse = total_normal_impulse(solver, contact)};
        for (size_t k = 0; k < contact->count; k++) {
            const LevelSetPoint *point = &solver->points.items[contact->first + k];
            if (point->normal_impulse == 0)
                continue;
            Vec3 impulse =
                vec3_add_scaled(point->friction, point->sample.normal, point->normal_impulse);
            ARRAY_PUSH(solver->cached_points,
                       (CachedPoint){point->sample.feature, vec3_scale(impulse, 1 / solver->step)});
            cached.count++;
        }
        ARRAY_PUSH(solver->cached_pairs, cached);
        if (!contact_is_converged(contact)) // it may look still only because of shock propagation
            solver->sleep_states[pair->a].anchored = solver->sleep_states[pair->b].anchored = false;
        pair->flags = (pair->flags & PAIR_HAS_TOUCHED) | i << PAIR_CACHE_SHIFT;
    }
}

static double moving_mass(const LevelSetBody *sim) {
    return sim->inverse_mass > 0 ? 1 / sim->inverse_mass : 0;
}

void warm_start_limit(LevelSet *solver) {
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const LevelSetContact *contact = &solver->contacts.items[i];
        CachedPair *cached = &solver->cached_pairs.items[i];
        double weight =
            (moving_mass(contact->a) + moving_mass(contact->b)) * solver->world->gravity;
        double limit = scalar_min(total_normal_impulse(solver, contact),
                                  contact->warm_impulse + MAX_GROWTH * weight * solver->step);
        cached->fraction = cached->normal_impulse > limit ? limit / cached->normal_impulse : 1;
    }
}

void warm_start_forget(void *state, Pair *pair) {
    LevelSet *solver = state;
    if (find_cached(solver, pair))
        solver->cached_pairs.items[pair->flags >> PAIR_CACHE_SHIFT].fraction = 0;
}
