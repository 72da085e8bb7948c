// Builds islands of bodies that could touch, with their speculative contacts and warm start.
#include "physics/solvers/simultaneous/simultaneous.h"

#include <string.h>

// Bodies have separated when they are this many slops apart.
#define RELEASE_SLOPS 10

// A new point is warm started from an old one within this many sizes of it.
#define MATCH_DISTANCE 0.25

// A hop lower than this many slops is rest, which is how a ball's endless bounces end.
#define MIN_BOUNCE_SLOPS 0.1

double contact_normal_speed(const Simultaneous *solver, const SimultaneousContact *contact,
                            const SimultaneousPoint *point) {
    const RigidBody *a = body_at(solver, contact->a), *b = body_at(solver, contact->b);
    Vec3 velocity_a =
        twist_velocity_at(a->motion, vec3_sub(point->position, a->collider.pose.position));
    Vec3 velocity_b =
        twist_velocity_at(b->motion, vec3_sub(point->position, b->collider.pose.position));
    return vec3_dot(vec3_sub(velocity_b, velocity_a), contact->normal);
}

double contact_resting_speed(const Simultaneous *solver, const SimultaneousContact *contact) {
    const World *world = solver->world;
    const RigidBody *a = body_at(solver, contact->a), *b = body_at(solver, contact->b);
    // Gravity does not press together two bodies that both fall freely.
    bool pressed = !pair_both_move(a, b) || solver->sims[contact->a].supported ||
                   solver->sims[contact->b].supported;
    double acceleration = pressed ? fabs(vec3_dot(world->physics->gravity, contact->normal)) : 0;
    Vec3 speeds = vec3_max(vec3_abs(a->motion.velocity), vec3_abs(b->motion.velocity));
    double rounding = 1e-8 * vec3_max_component(speeds) + 1e-6 * contact->slop / solver->step;
    return sqrt(2 * acceleration * MIN_BOUNCE_SLOPS * contact->slop) +
           1e-3 * world->gravity * solver->step + rounding;
}

static bool has_sphere(const RigidBody *a, const RigidBody *b) {
    return a->collider.shape.kind == SHAPE_SPHERE || b->collider.shape.kind == SHAPE_SPHERE;
}

// Forces go to the nearest point, so that their sum survives when points merge.
static void warm_start_transfer(const SimultaneousPoint *old, SimultaneousPoint *points,
                                uint32_t count, double max_distance) {
    SimultaneousPoint *nearest = NULL;
    double min_squared = max_distance * max_distance;
    for (SimultaneousPoint *point = points; point < points + count; point++) {
        Vec3 between = vec3_sub(point->anchor, old->anchor);
        if (vec3_dot(between, between) < min_squared) {
            min_squared = vec3_dot(between, between);
            nearest = point;
        }
    }
    if (!nearest)
        return;
    nearest->persistent |= old->persistent;
    for (int stage = 0; stage < SUBSTEP_SOLVES; stage++) {
        CachedForce *cached = &nearest->cached[stage];
        cached->force = vec3_add(cached->force, old->cached[stage].force);
        cached->resistance = vec3_add(cached->resistance, old->cached[stage].resistance);
    }
}

// Returns the separation.
static double generate_points(Simultaneous *solver, SimultaneousContact *contact,
                              const SimultaneousPoint *old, uint32_t old_count) {
    const RigidBody *a = body_at(solver, contact->a), *b = body_at(solver, contact->b);
    const RigidBody *smaller = b->size < a->size ? b : a;
    Manifold manifold;
    collide(&a->collider, &b->collider, contact->margin, contact->slop, &manifold);
    contact->normal = manifold.normal;
    contact->count = (uint32_t)manifold.count;
    contact->touching &= manifold.separation <= RELEASE_SLOPS * contact->slop;
    SimultaneousPoint *points = solver->current.points.items + contact->first;
    for (uint32_t i = 0; i < contact->count; i++) {
        points[i] = (SimultaneousPoint){.position = manifold.points[i].position,
                                        .gap = manifold.points[i].gap};
        if (!has_sphere(a, b))
            points[i].anchor = pose_body_from_world(smaller->collider.pose, points[i].position);
    }
    for (uint32_t i = 0; i < old_count; i++)
        warm_start_transfer(&old[i], points, contact->count, MATCH_DISTANCE * smaller->size);
    return manifold.separation;
}

void contacts_update(Simultaneous *solver) {
    FOR_EACH_CONTACT(contact, solver) {
        SimultaneousPoint old[MANIFOLD_MAX_POINTS];
        memcpy(old, solver->current.points.items + contact->first, contact->count * sizeof *old);
        generate_points(solver, contact, old, contact->count);
    }
}

static const SimultaneousContact *find_old_contact(const ContactTable *previous, const Pair *pair) {
    for (uint32_t i = previous->heads.items[pair->a]; i != NO_CONTACT;
         i = previous->contacts.items[i].next)
        if (previous->contacts.items[i].b == pair->b)
            return &previous->contacts.items[i];
    return NULL;
}

static void add_contact(Simultaneous *solver, const Pair *pair, double margin) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    ContactTable *current = &solver->current;
    const SimultaneousContact *old = find_old_contact(&solver->previous, pair);
    SimultaneousContact contact = {
        .a = pair->a,
        .b = pair->b,
        .next = current->heads.items[pair->a],
        .first = (uint32_t)current->points.count,
        .slop = pair_slop(a, b),
        .margin = margin,
        .material = pair_material(a, b),
        .touching = old && old->touching,
    };
    size_t end = contact.first + (has_sphere(a, b) ? 1 : (size_t)MANIFOLD_MAX_POINTS);
    ARRAY_RESIZE(current->points, end);
    double separation =
        generate_points(solver, &contact, old ? solver->previous.points.items + old->first : NULL,
                        old ? old->count : 0);
    contact.touching |= separation < 0 && (a->grew || b->grew);
    current->heads.items[pair->a] = (uint32_t)current->contacts.count;
    ARRAY_PUSH(current->contacts, contact);
}

// How near a pair must be to touch in this step. An impact may throw either body at twice the speed
// of what hit it.
static double speculative_margin(const Simultaneous *solver, const Pair *pair, double speed) {
    const RigidBody *a = body_at(solver, pair->a), *b = body_at(solver, pair->b);
    double thrown =
        2 * scalar_min(solver->max_approach * solver->step, MAX_TRAVEL * moving_size(a, b));
    return speed * solver->step + thrown + RELEASE_SLOPS * pair_slop(a, b);
}

static void add_to_island(Simultaneous *solver, uint32_t id) {
    SimultaneousBody *sim = &solver->sims[id];
    if (sim->in_island || rigid_body_is_fixed(body_at(solver, id)))
        return;
    ARRAY_PUSH(solver->island, id);
    sim->slot = (uint32_t)solver->island.count;
    sim->in_island = true;
    sim->asleep = false;
}

void contacts_build_island(Simultaneous *solver, uint32_t seed) {
    const World *world = solver->world;
    solver->island.count = 0;
    solver->first_contact = solver->current.contacts.count;
    add_to_island(solver, seed);
    for (size_t i = 0; i < solver->island.count; i++) {
        uint32_t id = solver->island.items[i];
        FOR_EACH_PAIR_OF(index, &world->broad_phase, id) {
            const Pair *pair = &world->broad_phase.pairs.items[index];
            uint32_t other = pair_other(pair, id);
            const SimultaneousBody *sim = &solver->sims[other];
            // Those before it in the island, or in an earlier island, have had their turn.
            bool seen = sim->in_island && sim->slot <= i;
            if (seen || !world_pair_collides(solver->world, pair))
                continue;
            PairBounds bounds = solver->pair_bounds.items[index];
            double margin = speculative_margin(solver, pair, bounds.speed);
            if (isnan(bounds.separation)) // they were both asleep
                bounds.separation = world_separation(world, pair);
            if (bounds.separation > margin)
                continue;
            add_to_island(solver, other);
            add_contact(solver, pair, margin);
        }
    }
}

void contacts_begin_step(Simultaneous *solver) {
    ContactTable spare = solver->previous;
    solver->previous = solver->current;
    solver->current = spare;
    for (size_t i = 0; i < spare.contacts.count; i++)
        spare.heads.items[spare.contacts.items[i].a] = NO_CONTACT;
    solver->current.contacts.count = solver->current.points.count = 0;
}
