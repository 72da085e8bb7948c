// Builds the contact constraints that islands will solve: persistent contacts, those of bodies that
// skip TOI, and overlaps. They are speculative: a point counts if it could close within the step.
// Sleeping bodies that such a contact reaches are woken.
#include "physics/solvers/sequential/contact_cache.h"

#include <float.h>

// Baumgarte stabilisation: the fraction of the penetration that is corrected in a step, and the
// limit on that, in the smaller body's size.
#define BAUMGARTE 0.4
#define MAX_CORRECTION 0.25

// A gap or a penetration of fewer slops is left as it is. Chasing it would only wedge a stack.
#define DEAD_ZONE_SLOPS 0.1

// A push is propagated from persistent contacts through this many free bodies in a row.
#define MAX_PUSH_DEPTH 3

// The speed at which a point closes, allowing for what the bodies gain while crossing the gap.
static double impact_speed(double approach, double acceleration, double gap) {
    double speed_squared = approach * approach + 2 * acceleration * scalar_max(gap, 0);
    return approach > 0 && speed_squared > 0 ? sqrt(speed_squared) : 0;
}

// Sets the points' target speeds. A contact that is not persistent only keeps the bodies apart, and
// leaves their velocities to impacts. Returns the constraint's violation.
static double prepare_points(const Sequential *solver, const Pair *pair, Contact *contact,
                             double separation, bool persistent) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    const SequentialBody *sim_a = &solver->sims[pair->a], *sim_b = &solver->sims[pair->b];
    double inverse_step = 1 / solver->step, slop = pair_slop(a, b), violation = 0;
    double acceleration =
        vec3_dot(contact->normal, vec3_sub(sim_a->acceleration, sim_b->acceleration));
    double max_correction = MAX_CORRECTION * scalar_min(a->size, b->size);
    double dead_zone = DEAD_ZONE_SLOPS * slop;
    // Loaded points in a pile open and close with the solver's errors, so they are slow to release.
    bool has_hysteresis = pair_skips_toi(solver, pair) && contact->load > contact->noise_speed;
    double contact_gap = has_hysteresis ? RELEASE_SLOPS * slop : slop;
    contact->material = persistent ? pair_material(a, b) : (ContactMaterial){0};
    contact->noise_speed = noise_speed(solver, pair, slop);
    // Slower than this, a pile's own settling would keep it bouncing.
    contact->restitution_threshold =
        contact->noise_speed + 2 * solver->world->gravity * solver->step;
    for (ConstraintPoint *point = contact->points; point < contact->points + contact->count;
         point++) {
        double approach = -vec3_dot(contact->normal, point_velocity(point, a->motion, b->motion));
        double overlap = scalar_max(-scalar_max(point->gap, separation), 0),
               correction = scalar_clamp(BAUMGARTE * (overlap - dead_zone), 0, max_correction);
        point->impact_speed = impact_speed(approach, acceleration, point->gap);
        // From here on it is the gap that this step's impacts would leave, were nothing to move.
        if (sim_a->offset || sim_b->offset) {
            const PathOffset *first = path_offset(solver, pair->a),
                             *second = path_offset(solver, pair->b);
            point->gap += vec3_dot(
                contact->normal, point_velocity(point, (Twist){first->translation, first->rotation},
                                                (Twist){second->translation, second->rotation}));
        }
        point->target =
            (correction - overlap - point->gap + scalar_clamp(point->gap, 0, dead_zone)) *
            inverse_step;
        point->closed_below = persistent ? (contact_gap - point->gap) * inverse_step : -INFINITY;
        violation = scalar_max(violation, point->target + approach);
    }
    return violation;
}

static uint32_t body_slot(const Sequential *solver, uint32_t body) {
    return rigid_body_is_fixed(body_at(solver, body)) ? FIXED_SLOT : body;
}

// A constraint with no contact says that a support has been lost, which wakes a body too.
static void gather_pair(const Sequential *solver, size_t index, TaskOutput *output) {
    Pair *pair = pair_at(solver, index);
    if ((pair->flags & PAIR_UPDATED) || !pair_is_active(solver, pair))
        return;
    bool skips_toi = pair_skips_toi(solver, pair);
    bool persistent = skips_toi || (pair->flags & (PAIR_RESTING | PAIR_LOADED));
    bool overlapping = pair->flags & PAIR_OVERLAPPING, had_points = pair->flags & PAIR_HAS_POINTS;
    if (!persistent && !overlapping && !solver->paths[pair->a].push_depth &&
        !solver->paths[pair->b].push_depth) {
        if (pair->contact)
            ARRAY_PUSH(output->stale_pairs, (uint32_t)index);
        return;
    }
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    double speed = closing_speed(a, a->motion, b, b->motion), slop = pair_slop(a, b);
    double separation = contact_cache_update(solver, pair, speed);
    if (skips_toi)
        update_touching(pair, a, b, separation,
                        separation <= slop && speed <= noise_speed(solver, pair, slop));
    bool has_points = pair->contact && pair->contact->count;
    pair->flags = (pair->flags & PAIR_TOUCHING) | PAIR_UPDATED | (has_points ? PAIR_HAS_POINTS : 0);
    if (!has_points && !had_points)
        return;
    ContactConstraint constraint = {NULL, body_slot(solver, pair->a), body_slot(solver, pair->b),
                                    .pair = (uint32_t)index};
    if (has_points) {
        constraint.contact = pair->contact;
        constraint.pushes = skips_toi || overlapping;
        constraint.violation = (float)scalar_min(
            prepare_points(solver, pair, constraint.contact, separation, persistent), FLT_MAX);
        constraint.slop = (float)slop;
        constraint.kind = constraint_kind(a, b, constraint.contact);
    }
    ARRAY_PUSH(output->constraints, constraint);
}

__attribute__((flatten)) static void gather_task(void *state, PoolRange range) {
    const Sequential *solver = state;
    TaskOutput *output = &solver->outputs.items[range.index];
    output->constraints.count = output->stale_pairs.count = 0;
    for (size_t index = range.first; index < range.end; index++) {
        if (index + 4 < range.end)
            contact_prefetch(pair_at(solver, index + 4)->contact);
        gather_pair(solver, index, output);
    }
}

// Queues the body if that gives it more pairs to gather.
static void wake_body(Sequential *solver, uint32_t index, uint8_t push_depth) {
    if (index == FIXED_SLOT)
        return;
    BodyPath *path = &solver->paths[index];
    if (path->asleep || (push_depth > path->push_depth && !path->skips_toi))
        ARRAY_PUSH(solver->wake_queue, index);
    path->asleep = false;
    path->push_depth = push_depth > path->push_depth ? push_depth : path->push_depth;
}

static void merge_constraints(Sequential *solver, ContactConstraints *output) {
    ARRAY_RESERVE(solver->constraints, solver->constraints.count + output->count);
    for (const ContactConstraint *constraint = output->items; output->count;
         output->count--, constraint++) {
        wake_body(solver, constraint->a, constraint->pushes ? MAX_PUSH_DEPTH : 0);
        wake_body(solver, constraint->b, constraint->pushes ? MAX_PUSH_DEPTH : 0);
        if (constraint->contact)
            solver->constraints.items[solver->constraints.count++] = *constraint;
    }
}

// Sleeping pairs are left alone, so that they wake with their forces in equilibrium.
void contacts_gather(Sequential *solver) {
    const BroadPhase *broad_phase = &solver->world->broad_phase;
    size_t tasks =
        sequential_parallel_for(solver, broad_phase->pairs.count, PAIRS_PER_TASK, gather_task);
    TaskOutput *outputs = solver->outputs.items;
    solver->constraints.count = solver->wake_queue.count = 0;
    for (size_t i = 0; i < tasks; i++)
        merge_constraints(solver, &outputs[i].constraints);
    for (size_t i = 0; i < solver->wake_queue.count; i++) {
        uint32_t body = solver->wake_queue.items[i];
        uint8_t push_depth = solver->paths[body].push_depth;
        FOR_EACH_PAIR_OF(index, broad_phase, body) {
            gather_pair(solver, index, outputs);
            const Pair *pair = pair_at(solver, index);
            if (push_depth > 1 && (pair->flags & PAIR_UPDATED) && (pair->flags & PAIR_HAS_POINTS))
                wake_body(solver, body_slot(solver, pair_other(pair, body)), push_depth - 1);
        }
        merge_constraints(solver, &outputs->constraints);
    }
    for (size_t i = 0; i < tasks; i++) {
        for (size_t k = 0; k < outputs[i].stale_pairs.count; k++) {
            Pair *pair = pair_at(solver, outputs[i].stale_pairs.items[k]);
            if (!(pair->flags & PAIR_UPDATED))
                contact_destroy(pair);
        }
    }
}
