// Shock propagation (Guendelman, Bridson and Fedkiw, 2003): a last pass over the contacts from the
// ground up, in which each level is frozen once it is solved, so that nothing above can sink into
// it.
#include "physics/solvers/level_set/impulse.h"

#define NO_EDGE UINT32_MAX

// The maximum iterations over one level. What they leave undone is never made up.
enum { LEVEL_ITERATIONS = 40 };

// 1 if b rests on a, -1 if a rests on b, or else 0. It does if falling alone for a step would take
// a sample inside.
static int resting_side(const LevelSet *solver, const LevelSetContact *contact) {
    const World *world = solver->world;
    const Pair *pair = &world->broad_phase.pairs.items[contact->pair];
    double slop = pair_slop(&world->bodies.items[pair->a], &world->bodies.items[pair->b]);
    for (size_t i = 0; i < contact->count; i++) {
        const LevelSetPoint *point = &solver->points.items[contact->first + i];
        double upward = -vec3_dot(world->physics->gravity, point->sample.normal);
        if (fabs(upward) > MIN_UPWARD * world->gravity &&
            (point->normal_impulse > 0 ||
             point->sample.gap < slop + fabs(upward) * solver->step * solver->step))
            return upward > 0 ? 1 : -1;
    }
    return 0;
}

static void build_graph(LevelSet *solver) {
    const World *world = solver->world;
    ContactGraph *graph = &solver->graph;
    graph->edges.count = 0;
    for (size_t i = 0; i < world->moving.count; i++)
        graph->nodes[world->moving.items[i]] = (GraphNode){.first_edge = NO_EDGE};
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const LevelSetContact *contact = &solver->contacts.items[i];
        const Pair *pair = &world->broad_phase.pairs.items[contact->pair];
        int side = resting_side(solver, contact);
        uint32_t lower = side > 0 ? pair->a : pair->b, upper = pair_other(pair, lower);
        if (side == 0 || !is_active(solver, upper))
            continue;
        if (!is_active(solver, lower)) {
            graph->nodes[upper].level = 1;
            continue;
        }
        ARRAY_PUSH(graph->edges, (GraphEdge){upper, graph->nodes[lower].first_edge});
        graph->nodes[lower].first_edge = (uint32_t)graph->edges.count - 1;
        graph->nodes[upper].in_degree++;
    }
}

static void append_sorted(ContactGraph *graph, uint32_t body) {
    graph->nodes[body].sorted = true;
    ARRAY_PUSH(graph->sorted, body);
}

static uint32_t lowest_unsorted(const LevelSet *solver) {
    const World *world = solver->world;
    uint32_t lowest = UINT32_MAX;
    double deepest = 0;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        double depth =
            vec3_dot(world->physics->gravity, world->bodies.items[id].collider.pose.position);
        if (!solver->graph.nodes[id].sorted && (lowest == UINT32_MAX || depth > deepest)) {
            lowest = id;
            deepest = depth;
        }
    }
    return lowest;
}

// A topological sort. A cycle of bodies that rest on each other is cut at its lowest. Returns the
// highest level.
static uint32_t assign_levels(LevelSet *solver) {
    const World *world = solver->world;
    ContactGraph *graph = &solver->graph;
    graph->sorted.count = 0;
    for (size_t i = 0; i < world->moving.count; i++)
        if (!graph->nodes[world->moving.items[i]].in_degree)
            append_sorted(graph, world->moving.items[i]);
    uint32_t highest = 0;
    for (size_t next = 0; next < world->moving.count; next++) {
        if (next == graph->sorted.count)
            append_sorted(graph, lowest_unsorted(solver));
        const GraphNode *lower = &graph->nodes[graph->sorted.items[next]];
        highest = lower->level > highest ? lower->level : highest;
        for (uint32_t i = lower->first_edge; i != NO_EDGE; i = graph->edges.items[i].next) {
            GraphNode *upper = &graph->nodes[graph->edges.items[i].upper];
            if (upper->sorted)
                continue;
            if (lower->level && upper->level <= lower->level)
                upper->level = lower->level + 1;
            if (--upper->in_degree == 0)
                append_sorted(graph, graph->edges.items[i].upper);
        }
    }
    return highest;
}

// The level at which a contact is solved, or 0 if the pass leaves it alone. A frozen body may carry
// another but not shove it aside, which would give a pebble the force of a wall.
static uint32_t contact_level(const LevelSet *solver, const LevelSetContact *contact) {
    const Pair *pair = &solver->world->broad_phase.pairs.items[contact->pair];
    uint32_t a = solver->graph.nodes[pair->a].level, b = solver->graph.nodes[pair->b].level;
    uint32_t higher = a > b ? a : b;
    if (a == b || !is_active(solver, pair->a) || !is_active(solver, pair->b))
        return higher;
    return a && b && resting_side(solver, contact) == (b > a ? 1 : -1) ? higher : 0;
}

// A counting sort, which keeps the fixed bodies last within a level.
static void sort_contacts(LevelSet *solver, uint32_t highest) {
    ContactGraph *graph = &solver->graph;
    ARRAY_RESIZE(graph->level_ends, highest + 2);
    ARRAY_RESIZE(graph->contacts, solver->contacts.count);
    uint32_t *ends = graph->level_ends.items;
    for (uint32_t level = 0; level < highest + 2; level++)
        ends[level] = 0;
    for (size_t i = 0; i < solver->contacts.count; i++)
        ends[contact_level(solver, &solver->contacts.items[i]) + 1]++;
    for (uint32_t level = 1; level <= highest; level++)
        ends[level] += ends[level - 1];
    for (uint32_t i = 0; i < solver->contacts.count; i++)
        graph->contacts.items[ends[contact_level(solver, &solver->contacts.items[i])]++] = i;
}

static void freeze(LevelSetBody *sim) {
    sim->inverse_mass = 0;
    sim->inverse_inertia = (Mat3){0};
}

static void unfreeze(LevelSet *solver, uint32_t id) {
    if (is_active(solver, id))
        body_set_mass(&solver->sims[id], &solver->world->bodies.items[id]);
}

void level_set_propagate_shock(LevelSet *solver) {
    const ContactGraph *graph = &solver->graph;
    const Indices *moving = &solver->world->moving;
    build_graph(solver);
    uint32_t highest = assign_levels(solver);
    sort_contacts(solver, highest);
    for (uint32_t level = 1; level <= highest; level++) {
        const uint32_t *contacts = &graph->contacts.items[graph->level_ends.items[level - 1]];
        size_t count = graph->level_ends.items[level] - graph->level_ends.items[level - 1];
        for (size_t i = 0; i < count; i++)
            contact_prepare(solver, &solver->contacts.items[contacts[i]]);
        contacts_iterate(solver, contacts, count, LEVEL_ITERATIONS, contact_solve);
        for (size_t i = 0; i < count; i++) {
            freeze(solver->contacts.items[contacts[i]].a);
            freeze(solver->contacts.items[contacts[i]].b);
        }
    }
    for (size_t i = 0; i < moving->count; i++)
        unfreeze(solver, moving->items[i]);
    for (size_t i = graph->level_ends.items[0]; i < solver->contacts.count; i++)
        contact_prepare(solver, &solver->contacts.items[graph->contacts.items[i]]);
}
