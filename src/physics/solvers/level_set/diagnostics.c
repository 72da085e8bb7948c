// Detects where the method has failed, so that the run ends with a warning.
#include "physics/solvers/level_set/impulse.h"

// Bodies that overlap by more than this fraction of the smaller `min_extent` must be separating.
#define DEEP_OVERLAP 0.5

// Friction fails to hold a body whose springs bear more than this many times its own weight. An
// impact may do so briefly: by as much as twice that load would in OVERLOAD_FALLS sqrt(size /
// gravity).
#define MAX_LOAD 500
#define OVERLOAD_FALLS 4

// A fixed body's push only repeats the load from above, unless it comes with an overlap of this
// fraction of the `min_extent`.
#define WEDGED_OVERLAP 0.1

// Shock propagation may add this fraction of the bodies' energy, taken as their kinetic energy plus
// that of a fall through their own sizes.
#define MAX_ENERGY_GAIN 0.05

static bool is_deep(const RigidBody *a, const RigidBody *b, double gap) {
    return gap < -DEEP_OVERLAP * scalar_min(a->min_extent, b->min_extent);
}

void diagnostics_check_overlaps(LevelSet *solver) {
    const World *world = solver->world;
    double worst = 0;
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const LevelSetContact *contact = &solver->contacts.items[i];
        const Pair *pair = &world->broad_phase.pairs.items[contact->pair];
        const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
        for (size_t k = 0; k < contact->count; k++) {
            const SdfSample *sample = &solver->points.items[contact->first + k].sample;
            if (is_deep(a, b, sample->gap))
                worst = scalar_max(
                    worst, -sample_normal_speed(contact->a->motion, contact->b->motion, sample));
        }
    }
    if (worst > 0)
        world_record_unconverged(solver->world, solver->step_start, worst);
}

static void add_overload(LevelSet *solver, uint32_t id, double duration, double speed) {
    World *world = solver->world;
    solver->overloads[id] += duration;
    if (solver->overloads[id] <=
        OVERLOAD_FALLS * sqrt(world->bodies.items[id].size / world->gravity))
        return;
    solver->overloads[id] = 0;
    world_record_unconverged(world, solver->step_start, speed);
}

// A frozen level hides its load from the springs. That is harmless while the body keeps still, but
// a lever turns too slowly.
static void check_frozen_load(LevelSet *solver, uint32_t id) {
    const LevelSetBody *sim = &solver->sims[id];
    if (sim->load_ratio <= MAX_LOAD)
        return;
    const RigidBody *body = &solver->world->bodies.items[id];
    double speed =
        vec3_length(sim->motion.velocity) + body->sweep_radius * vec3_length(sim->motion.spin);
    if (speed > level_set_resting_speed(solver))
        add_overload(solver, id, OVERLOAD_FALLS * solver->step, speed);
}

void diagnostics_check_loads(LevelSet *solver) {
    const World *world = solver->world;
    if (world->gravity == 0)
        return;
    for (size_t i = 0; i < world->moving.count; i++) {
        double *overload = &solver->overloads[world->moving.items[i]];
        *overload = scalar_max(*overload - solver->step, 0);
        if (solver->shock && is_active(solver, world->moving.items[i]))
            check_frozen_load(solver, world->moving.items[i]);
    }
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const LevelSetContact *contact = &solver->contacts.items[i];
        const Pair *pair = &world->broad_phase.pairs.items[contact->pair];
        const LevelSetPoint *points = &solver->points.items[contact->first];
        uint32_t id = contact->a->inverse_mass > contact->b->inverse_mass ? pair->a : pair->b;
        const RigidBody *lighter = &world->bodies.items[id];
        if (!pair_both_move(&world->bodies.items[pair->a], &world->bodies.items[pair->b]) &&
            solver->separations.items[contact->pair] > -WEDGED_OVERLAP * lighter->min_extent)
            continue;
        double impulse = 0;
        for (size_t k = 0; k < contact->count; k++)
            impulse += points[k].repulsion;
        if (impulse > 0)
            add_overload(solver, id, impulse * lighter->inverse_mass / (MAX_LOAD * world->gravity),
                         vec3_length(relative_velocity(contact->a, contact->b, &points->sample)));
    }
}

double level_set_kinetic_energy(const LevelSet *solver) {
    const World *world = solver->world;
    double twice = 0;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        if (!is_active(solver, id))
            continue;
        const RigidBody *body = &world->bodies.items[id];
        Twist motion = solver->sims[id].motion;
        Vec3 spin = quat_unrotate(body->collider.pose.orientation, motion.spin);
        twice += vec3_dot(motion.velocity, motion.velocity) / body->inverse_mass +
                 vec3_dot(spin, vec3_div(spin, body->inverse_inertia));
    }
    return twice / 2;
}

void diagnostics_check_shock(LevelSet *solver, double energy_before) {
    const World *world = solver->world;
    double energy = level_set_kinetic_energy(solver), mass = 0;
    solver->energy_gain = scalar_max(solver->energy_gain + energy - energy_before, 0);
    for (size_t i = 0; i < world->moving.count; i++) {
        const RigidBody *body = &world->bodies.items[world->moving.items[i]];
        mass += 1 / body->inverse_mass;
        energy += world->gravity * body->size / body->inverse_mass;
    }
    if (solver->energy_gain <= MAX_ENERGY_GAIN * energy)
        return;
    world_record_unconverged(solver->world, solver->step_start,
                             sqrt(2 * solver->energy_gain / mass));
    solver->energy_gain = 0;
}
