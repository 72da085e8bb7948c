// Gathers the contacts that islands will solve: those that last, those in a crowd, and overlaps.
// They are speculative: a point counts if it could close within the step. Sleeping bodies that
// such a contact reaches are woken.
#include "physics/solvers/sequential/contact_cache.h"

#include <float.h>

// The share of an overlap that is undone in a step, and the most, in the thinner body's size.
#define EASING 0.4
#define MAX_EASING 0.25

// A gap or an overlap of fewer slops is left as it is. Chasing it would only wedge a stack.
#define SETTLED_SLOPS 0.1

// A push is followed from a crowd through this many free bodies in a row.
#define PRESS_DEPTH 3

// The speed at which a point closes, allowing for what the bodies gain while crossing the gap.
static double arrival_speed(double approach, double pull, double gap) {
    double square = approach * approach + 2 * pull * scalar_max(gap, 0);
    return approach > 0 && square > 0 ? sqrt(square) : 0;
}

// Sets what the solves aim at. If it does not last, the contact only keeps the bodies apart, and
// leaves their velocities to impacts. Returns the link's urge.
static double aim_points(const Sequential *solver, const Pair *pair, Contact *contact,
                         double separation, bool lasting) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    const Mover *of_a = &solver->movers[pair->a], *of_b = &solver->movers[pair->b];
    double rate = 1 / solver->step, slop = pair_slop(a, b), urge = 0;
    double pull = vec3_dot(contact->normal, vec3_sub(of_a->acceleration, of_b->acceleration));
    double most_eased = MAX_EASING * scalar_min(a->size, b->size);
    double settled = SETTLED_SLOPS * slop;
    // A crowd's loaded points open and close with the solver's errors, so they are slow to part.
    bool clings = pair_is_crowded(solver, pair) && contact->load > contact->noise;
    double contact_gap = clings ? RELEASE_SLOPS * slop : slop;
    contact->grip = lasting ? pair_grip(a, b) : (Grip){0};
    contact->noise = noise_speed(solver, pair, slop);
    // Slower than this, a pile's own settling would keep it bouncing.
    contact->least_bounce = contact->noise + 2 * solver->world->gravity * solver->step;
    for (ContactPoint *point = contact->points; point < contact->points + contact->count; point++) {
        double approach = -vec3_dot(contact->normal, point_velocity(point, a->motion, b->motion));
        double overlap = scalar_max(-scalar_max(point->gap, separation), 0),
               eased = scalar_clamp(EASING * (overlap - settled), 0, most_eased);
        point->arrival = arrival_speed(approach, pull, point->gap);
        // From here on it is the gap that this step's impacts would leave, were nothing to move.
        if (of_a->detour || of_b->detour) {
            const Detour *first = detour_of(solver, pair->a), *second = detour_of(solver, pair->b);
            point->gap +=
                vec3_dot(contact->normal, point_velocity(point, (Twist){first->shift, first->turn},
                                                         (Twist){second->shift, second->turn}));
        }
        point->target =
            (eased - overlap - point->gap + scalar_clamp(point->gap, 0, settled)) * rate;
        point->closing = lasting ? (contact_gap - point->gap) * rate : -INFINITY;
        urge = scalar_max(urge, point->target + approach);
    }
    return urge;
}

static uint32_t link_end(const Sequential *solver, uint32_t body) {
    return rigid_body_is_fixed(body_at(solver, body)) ? FIXED_SLOT : body;
}

// A link with no contact says that a support has been lost, which wakes a body too.
static void gather_pair(const Sequential *solver, size_t index, Findings *found) {
    Pair *pair = pair_at(solver, index);
    if ((pair->flags & PAIR_GATHERED) || !pair_is_active(solver, pair))
        return;
    bool crowded = pair_is_crowded(solver, pair);
    bool lasting = crowded || (pair->flags & (PAIR_HELD | PAIR_LOADED));
    bool overlapping = pair->flags & PAIR_OVERLAPPING, had_points = pair->flags & PAIR_HAS_POINTS;
    if (!lasting && !overlapping && !solver->tracks[pair->a].pressed &&
        !solver->tracks[pair->b].pressed) {
        if (pair->contact)
            ARRAY_PUSH(found->unwanted, (uint32_t)index);
        return;
    }
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    double speed = closing_speed(a, a->motion, b, b->motion), slop = pair_slop(a, b);
    double separation = contact_points_update(solver, pair, speed);
    if (crowded)
        observe_touch(pair, a, b, separation,
                      separation <= slop && speed <= noise_speed(solver, pair, slop));
    bool has_points = pair->contact && pair->contact->count;
    pair->flags =
        (pair->flags & PAIR_TOUCHING) | PAIR_GATHERED | (has_points ? PAIR_HAS_POINTS : 0);
    if (!has_points && !had_points)
        return;
    Link link = {NULL, link_end(solver, pair->a), link_end(solver, pair->b),
                 .pair = (uint32_t)index};
    if (has_points) {
        link.contact = pair->contact;
        link.presses = crowded || overlapping;
        link.urge =
            (float)scalar_min(aim_points(solver, pair, link.contact, separation, lasting), FLT_MAX);
        link.slop = (float)slop;
        link.kind = link_kind(a, b, link.contact);
    }
    ARRAY_PUSH(found->links, link);
}

__attribute__((flatten)) static void gather_piece(void *state, Piece piece) {
    const Sequential *solver = state;
    Findings *found = &solver->findings.items[piece.index];
    found->links.count = found->unwanted.count = 0;
    for (size_t index = piece.first; index < piece.end; index++) {
        if (index + 4 < piece.end)
            contact_prefetch(pair_at(solver, index + 4)->contact);
        gather_pair(solver, index, found);
    }
}

// Queues the body if that gives it more pairs to gather.
static void involve(Sequential *solver, uint32_t index, uint8_t pressed) {
    if (index == FIXED_SLOT)
        return;
    Track *track = &solver->tracks[index];
    if (track->asleep || (pressed > track->pressed && !track->crowded))
        ARRAY_PUSH(solver->queue, index);
    track->asleep = false;
    track->pressed = pressed > track->pressed ? pressed : track->pressed;
}

static void take_links(Sequential *solver, Links *found) {
    ARRAY_RESERVE(solver->links, solver->links.count + found->count);
    for (const Link *link = found->items; found->count; found->count--, link++) {
        involve(solver, link->a, link->presses ? PRESS_DEPTH : 0);
        involve(solver, link->b, link->presses ? PRESS_DEPTH : 0);
        if (link->contact)
            solver->links.items[solver->links.count++] = *link;
    }
}

// Sleeping pairs are left alone, so that they wake with their forces in balance.
void contacts_gather(Sequential *solver) {
    const BroadPhase *broad = &solver->world->broad;
    size_t pieces = sequential_survey(solver, broad->pairs.count, PAIRS_PER_TASK, gather_piece);
    Findings *findings = solver->findings.items;
    solver->links.count = solver->queue.count = 0;
    for (size_t i = 0; i < pieces; i++)
        take_links(solver, &findings[i].links);
    for (size_t i = 0; i < solver->queue.count; i++) {
        uint32_t body = solver->queue.items[i];
        uint8_t pressed = solver->tracks[body].pressed;
        FOR_EACH_PAIR_OF(index, broad, body) {
            gather_pair(solver, index, findings);
            const Pair *pair = pair_at(solver, index);
            if (pressed > 1 && (pair->flags & PAIR_GATHERED) && (pair->flags & PAIR_HAS_POINTS))
                involve(solver, link_end(solver, pair_other(pair, body)), pressed - 1);
        }
        take_links(solver, &findings->links);
    }
    for (size_t i = 0; i < pieces; i++) {
        for (size_t k = 0; k < findings[i].unwanted.count; k++) {
            Pair *pair = pair_at(solver, findings[i].unwanted.items[k]);
            if (!(pair->flags & PAIR_GATHERED))
                contact_end(pair);
        }
    }
}
