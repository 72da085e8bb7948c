// Shock propagation (Guendelman, Bridson and Fedkiw, 2003): a last pass over the contacts from the
// ground up, in which each level is frozen once it is solved, so that nothing above can sink into
// it.
#include "physics/solvers/level_set/impulse.h"

#define NO_RIDER UINT32_MAX

// A body rests on another where the normal has at least this much upward part.
#define MIN_UPWARD 0.5

// The most sweeps over one level. What they leave undone is never made up.
enum { LEVEL_SWEEPS = 40 };

// 1 if b rests on a, -1 if a rests on b, or else 0. It does if falling alone for a step would take
// a sample inside.
static int resting_side(const LevelSet *solver, const Touch *touch) {
    const World *world = solver->world;
    const Pair *pair = &world->broad.pairs.items[touch->pair];
    double slop = pair_slop(&world->bodies.items[pair->a], &world->bodies.items[pair->b]);
    for (size_t i = 0; i < touch->count; i++) {
        const TouchPoint *point = &solver->points.items[touch->first + i];
        double upward = -vec3_dot(world->physics->gravity, point->sample.normal);
        if (fabs(upward) > MIN_UPWARD * world->gravity &&
            (point->support > 0 ||
             point->sample.gap < slop + fabs(upward) * solver->step * solver->step))
            return upward > 0 ? 1 : -1;
    }
    return 0;
}

static void link_riders(LevelSet *solver) {
    const World *world = solver->world;
    ContactGraph *graph = &solver->graph;
    graph->riders.count = 0;
    for (size_t i = 0; i < world->moving.count; i++)
        graph->tiers[world->moving.items[i]] = (Tier){.first_rider = NO_RIDER};
    for (size_t i = 0; i < solver->touches.count; i++) {
        const Touch *touch = &solver->touches.items[i];
        const Pair *pair = &world->broad.pairs.items[touch->pair];
        int side = resting_side(solver, touch);
        uint32_t lower = side > 0 ? pair->a : pair->b, upper = pair_other(pair, lower);
        if (side == 0 || !is_active(solver, upper))
            continue;
        if (!is_active(solver, lower)) {
            graph->tiers[upper].level = 1;
            continue;
        }
        ARRAY_PUSH(graph->riders, (Rider){upper, graph->tiers[lower].first_rider});
        graph->tiers[lower].first_rider = (uint32_t)graph->riders.count - 1;
        graph->tiers[upper].waiting++;
    }
}

static void place(ContactGraph *graph, uint32_t body) {
    graph->tiers[body].placed = true;
    ARRAY_PUSH(graph->placed, body);
}

static uint32_t lowest_unplaced(const LevelSet *solver) {
    const World *world = solver->world;
    uint32_t lowest = UINT32_MAX;
    double deepest = 0;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        double depth =
            vec3_dot(world->physics->gravity, world->bodies.items[id].collider.pose.position);
        if (!solver->graph.tiers[id].placed && (lowest == UINT32_MAX || depth > deepest)) {
            lowest = id;
            deepest = depth;
        }
    }
    return lowest;
}

// A topological sort. A ring of bodies that rest on each other is cut at its lowest. Returns the
// highest level.
static uint32_t assign_levels(LevelSet *solver) {
    const World *world = solver->world;
    ContactGraph *graph = &solver->graph;
    graph->placed.count = 0;
    for (size_t i = 0; i < world->moving.count; i++)
        if (!graph->tiers[world->moving.items[i]].waiting)
            place(graph, world->moving.items[i]);
    uint32_t highest = 0;
    for (size_t next = 0; next < world->moving.count; next++) {
        if (next == graph->placed.count)
            place(graph, lowest_unplaced(solver));
        const Tier *lower = &graph->tiers[graph->placed.items[next]];
        highest = lower->level > highest ? lower->level : highest;
        for (uint32_t i = lower->first_rider; i != NO_RIDER; i = graph->riders.items[i].next) {
            Tier *upper = &graph->tiers[graph->riders.items[i].upper];
            if (upper->placed)
                continue;
            if (lower->level && upper->level <= lower->level)
                upper->level = lower->level + 1;
            if (--upper->waiting == 0)
                place(graph, graph->riders.items[i].upper);
        }
    }
    return highest;
}

// The level at which a touch is solved, or 0 if the pass leaves it alone. A frozen body may carry
// another but not shove it aside, which would give a pebble the force of a wall.
static uint32_t touch_level(const LevelSet *solver, const Touch *touch) {
    const Pair *pair = &solver->world->broad.pairs.items[touch->pair];
    uint32_t a = solver->graph.tiers[pair->a].level, b = solver->graph.tiers[pair->b].level;
    uint32_t higher = a > b ? a : b;
    if (a == b || !is_active(solver, pair->a) || !is_active(solver, pair->b))
        return higher;
    return a && b && resting_side(solver, touch) == (b > a ? 1 : -1) ? higher : 0;
}

// A counting sort, which keeps the fixed bodies last within a level.
static void sort_touches(LevelSet *solver, uint32_t highest) {
    ContactGraph *graph = &solver->graph;
    ARRAY_RESIZE(graph->level_ends, highest + 2);
    ARRAY_RESIZE(graph->touches, solver->touches.count);
    uint32_t *ends = graph->level_ends.items;
    for (uint32_t level = 0; level < highest + 2; level++)
        ends[level] = 0;
    for (size_t i = 0; i < solver->touches.count; i++)
        ends[touch_level(solver, &solver->touches.items[i]) + 1]++;
    for (uint32_t level = 1; level <= highest; level++)
        ends[level] += ends[level - 1];
    for (uint32_t i = 0; i < solver->touches.count; i++)
        graph->touches.items[ends[touch_level(solver, &solver->touches.items[i])]++] = i;
}

static void freeze(Mover *mover) {
    mover->inverse_mass = 0;
    mover->inverse_inertia = (Mat3){0};
}

static void thaw(LevelSet *solver, uint32_t id) {
    if (is_active(solver, id))
        mover_set_mass(&solver->movers[id], &solver->world->bodies.items[id]);
}

void level_set_propagate_shock(LevelSet *solver) {
    const ContactGraph *graph = &solver->graph;
    const Indices *moving = &solver->world->moving;
    link_riders(solver);
    uint32_t highest = assign_levels(solver);
    sort_touches(solver, highest);
    for (uint32_t level = 1; level <= highest; level++) {
        const uint32_t *touches = &graph->touches.items[graph->level_ends.items[level - 1]];
        size_t count = graph->level_ends.items[level] - graph->level_ends.items[level - 1];
        for (size_t i = 0; i < count; i++)
            touch_prepare(solver, &solver->touches.items[touches[i]]);
        touches_sweep(solver, touches, count, LEVEL_SWEEPS, touch_hold);
        for (size_t i = 0; i < count; i++) {
            freeze(solver->touches.items[touches[i]].a);
            freeze(solver->touches.items[touches[i]].b);
        }
    }
    for (size_t i = 0; i < moving->count; i++)
        thaw(solver, moving->items[i]);
    for (size_t i = graph->level_ends.items[0]; i < solver->touches.count; i++)
        touch_prepare(solver, &solver->touches.items[graph->touches.items[i]]);
}
