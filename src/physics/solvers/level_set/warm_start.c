// Carries each contact's force from step to step, for the `shock` solver. Its pass stops a body
// without pressing on those below, so iterations that began from nothing would never bring the
// weight of a tall stack to its foot, and the stack could stand however far it leaned.
#include "physics/solvers/level_set/impulse.h"

// A carried force grows by at most this many of its two bodies' weights in a step. So the weight of
// a pile builds up, but a blow is not struck again.
#define MAX_GROWTH 2

static double total_support(const LevelSet *solver, const Touch *touch) {
    double total = 0;
    for (size_t i = 0; i < touch->count; i++)
        total += solver->points.items[touch->first + i].support;
    return total;
}

// The pair's flags hold the place where its load was put, which may since have gone to another.
static const PairLoad *find_load(const LevelSet *solver, const Pair *pair) {
    size_t place = pair->flags >> PAIR_LOAD_SHIFT;
    if (place >= solver->loads.count)
        return NULL;
    const PairLoad *load = &solver->loads.items[place];
    return load->a == pair->a && load->b == pair->b ? load : NULL;
}

static void apply_load(LevelSet *solver, Touch *touch, const PairLoad *load) {
    double duration = load->share * solver->step;
    for (size_t i = 0; i < touch->count; i++) {
        TouchPoint *point = &solver->points.items[touch->first + i];
        for (size_t k = 0; k < load->count; k++) {
            const PointLoad *old = &solver->point_loads.items[load->first + k];
            if (old->feature != point->sample.feature)
                continue;
            Vec3 normal = point->sample.normal;
            point->support = scalar_max(vec3_dot(old->force, normal), 0) * duration;
            point->friction = vec3_scale(vec3_across(old->force, normal), duration);
            impulse_apply(touch->a, touch->b, &point->sample,
                          vec3_add_scaled(point->friction, normal, point->support));
            touch->carried += point->support;
        }
    }
}

void loads_apply(LevelSet *solver) {
    for (size_t i = 0; i < solver->touches.count; i++) {
        Touch *touch = &solver->touches.items[i];
        const PairLoad *load = find_load(solver, &solver->world->broad.pairs.items[touch->pair]);
        if (load)
            apply_load(solver, touch, load);
    }
}

void loads_note(LevelSet *solver) {
    solver->loads.count = solver->point_loads.count = 0;
    for (uint32_t i = 0; i < solver->touches.count; i++) {
        const Touch *touch = &solver->touches.items[i];
        Pair *pair = &solver->world->broad.pairs.items[touch->pair];
        PairLoad load = {pair->a, pair->b, .first = solver->point_loads.count,
                         .support = total_support(solver, touch)};
        for (size_t k = 0; k < touch->count; k++) {
            const TouchPoint *point = &solver->points.items[touch->first + k];
            if (point->support == 0)
                continue;
            Vec3 impulse = vec3_add_scaled(point->friction, point->sample.normal, point->support);
            ARRAY_PUSH(solver->point_loads,
                       (PointLoad){point->sample.feature, vec3_scale(impulse, 1 / solver->step)});
            load.count++;
        }
        ARRAY_PUSH(solver->loads, load);
        if (!touch_is_settled(touch)) // it may look still only because of the pass
            solver->sleepers[pair->a].anchored = solver->sleepers[pair->b].anchored = false;
        pair->flags = (pair->flags & PAIR_HAS_MET) | i << PAIR_LOAD_SHIFT;
    }
}

static double moving_mass(const Mover *mover) {
    return mover->inverse_mass > 0 ? 1 / mover->inverse_mass : 0;
}

void loads_limit(LevelSet *solver) {
    for (size_t i = 0; i < solver->touches.count; i++) {
        const Touch *touch = &solver->touches.items[i];
        PairLoad *load = &solver->loads.items[i];
        double weight = (moving_mass(touch->a) + moving_mass(touch->b)) * solver->world->gravity;
        double most = scalar_min(total_support(solver, touch),
                                 touch->carried + MAX_GROWTH * weight * solver->step);
        load->share = load->support > most ? most / load->support : 1;
    }
}

void loads_forget(void *state, Pair *pair) {
    LevelSet *solver = state;
    if (find_load(solver, pair))
        solver->loads.items[pair->flags >> PAIR_LOAD_SHIFT].share = 0;
}
