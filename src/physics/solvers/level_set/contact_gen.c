// Contact generation: gathers a step's samples from every near pair, and tells new contacts from
// persistent ones.
#include "physics/solvers/level_set/impulse.h"

// A body that moves against another faster than so many resting speeds is no load on it.
#define LOAD_SPEED 10

// An inelastic collision stops bodies up to a step's travel apart, and that is still one contact.
static bool have_separated(const LevelSet *solver, const RigidBody *a, const RigidBody *b,
                           SdfQuery query, const SdfSample *samples, size_t count) {
    if (query.separation <= proximity_margin(a, b))
        return false;
    if (query.separation > proximity_margin(a, b) + level_set_max_travel(a, b))
        return true;
    for (size_t i = 0; i < count; i++)
        if (sample_normal_speed(a->motion, b->motion, &samples[i]) <=
            level_set_resting_speed(solver))
            return false;
    return count > 0;
}

static void record_load(LevelSet *solver, const Pair *pair, const SdfSample *sample) {
    const World *world = solver->world;
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    double upward = -vec3_dot(world->physics->gravity, sample->normal);
    if (!pair_both_move(a, b) || fabs(upward) <= MIN_UPWARD * world->gravity ||
        fabs(sample_normal_speed(a->motion, b->motion, sample)) >
            LOAD_SPEED * level_set_resting_speed(solver))
        return;
    double *ratio = &solver->sims[upward > 0 ? pair->a : pair->b].load_ratio;
    *ratio = scalar_max(*ratio, upward > 0 ? a->inverse_mass / b->inverse_mass
                                           : b->inverse_mass / a->inverse_mass);
}

static void add_contact(LevelSet *solver, uint32_t index, double max_speed) {
    const World *world = solver->world;
    Pair *pair = &world->broad_phase.pairs.items[index];
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    SdfQuery query = {.separation = solver->separations.items[index],
                      .step = solver->step,
                      .resting_speed = level_set_resting_speed(solver)};
    // A ball's one sample is cheap, so it allows for any speed that a collision could hand on.
    bool has_sphere =
        a->collider.shape.kind == SHAPE_SPHERE || b->collider.shape.kind == SHAPE_SPHERE;
    double speed = level_set_closing_speed(a, b) + (has_sphere ? max_speed : 0);
    query.margin =
        proximity_margin(a, b) + 2 * solver->step * (speed + world->gravity * solver->step);
    SdfSample samples[MAX_SAMPLES_PER_PAIR];
    size_t count =
        query.separation > query.margin ? 0 : (size_t)interference_find(a, b, query, samples);
    if ((a->grew || b->grew) && query.separation < 0) // overlap from growth is no impact
        pair->flags |= PAIR_HAS_TOUCHED;
    else if (pair->flags & PAIR_HAS_TOUCHED && have_separated(solver, a, b, query, samples, count))
        pair->flags &= ~(uint32_t)PAIR_HAS_TOUCHED;
    if (!count)
        return;
    solver->sims[pair->a].contact_count += !rigid_body_is_fixed(a);
    solver->sims[pair->b].contact_count += !rigid_body_is_fixed(b);
    record_load(solver, pair, samples);
    ARRAY_PUSH(solver->contacts, (LevelSetContact){.pair = index,
                                                   .a = &solver->sims[pair->a],
                                                   .b = &solver->sims[pair->b],
                                                   .first = solver->points.count,
                                                   .count = count,
                                                   .material = pair_material(a, b)});
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(solver->points, (LevelSetPoint){.sample = samples[i]});
    contact_prepare(solver, &solver->contacts.items[solver->contacts.count - 1]);
}

// Fixed bodies come last in each iteration, so that no load presses a body through the floor.
void contacts_generate(LevelSet *solver) {
    const World *world = solver->world;
    double max_speed = level_set_max_speed(world);
    solver->contacts.count = solver->points.count = 0;
    for (int with_fixed = 0; with_fixed < 2; with_fixed++)
        for (uint32_t i = 0; i < world->broad_phase.pairs.count; i++) {
            const Pair *pair = &world->broad_phase.pairs.items[i];
            bool fixed =
                !pair_both_move(&world->bodies.items[pair->a], &world->bodies.items[pair->b]);
            if (fixed == with_fixed && isfinite(solver->separations.items[i]) &&
                !solver->sleep_states[pair->a].asleep && !solver->sleep_states[pair->b].asleep)
                add_contact(solver, i, max_speed);
        }
    ARRAY_RESIZE(solver->all_contacts, solver->contacts.count);
    for (uint32_t i = 0; i < solver->contacts.count; i++)
        solver->all_contacts.items[i] = i;
}

void contact_record_impact(LevelSet *solver, const LevelSetContact *contact,
                           const SdfSample *sample, double speed, double impulse) {
    World *world = solver->world;
    Pair *pair = &world->broad_phase.pairs.items[contact->pair];
    if (pair->flags & PAIR_HAS_TOUCHED)
        return;
    pair->flags |= PAIR_HAS_TOUCHED;
    world_record_impact(
        world, (Impact){
                   .time = solver->step_start + scalar_clamp(sample->gap / speed, 0, solver->step),
                   .a = pair->a,
                   .b = pair->b,
                   .position =
                       vec3_add(world->bodies.items[pair->a].collider.pose.position, sample->arm_a),
                   .normal = sample->normal,
                   .speed = speed,
                   .impulse = impulse,
               });
}
