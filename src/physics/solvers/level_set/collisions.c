// Elastic collision iterations: Newton's impulse, one pair at a time, where a sample is about to be
// inside.
#include "physics/solvers/level_set/impulse.h"

// For each pair in a step. What is left after that is inelastic contact.
enum { MAX_COLLISIONS = 12 };

// Normals with a larger dot product belong to one face.
#define SAME_NORMAL 0.9999

// The part of their relative acceleration along the normal that gravity gives.
static double normal_gravity(const LevelSet *solver, const LevelSetContact *contact,
                             const SdfSample *sample) {
    int falling = (contact->b->inverse_mass > 0) - (contact->a->inverse_mass > 0);
    return falling * vec3_dot(solver->world->physics->gravity, sample->normal);
}

// The level set's value at the predicted position, or infinity if the sample does not approach.
static double predicted_gap(const LevelSet *solver, const LevelSetContact *contact,
                            const SdfSample *sample, double threshold) {
    double normal_speed = sample_normal_speed(contact->a->motion, contact->b->motion, sample);
    if (normal_speed >= -threshold)
        return INFINITY;
    return sample->gap +
           solver->step * (normal_speed + solver->step * normal_gravity(solver, contact, sample));
}

// The deepest approaching sample. Those that tie are averaged, so a box that lands flat stays flat.
static bool find_deepest(const LevelSet *solver, const LevelSetContact *contact,
                         SdfSample *deepest) {
    const World *world = solver->world;
    const Pair *pair = &world->broad_phase.pairs.items[contact->pair];
    double slop = pair_slop(&world->bodies.items[pair->a], &world->bodies.items[pair->b]);
    double rounding = 1e-12 * (vec3_max_component(vec3_abs(contact->a->motion.velocity)) +
                               vec3_max_component(vec3_abs(contact->b->motion.velocity)));
    double threshold = level_set_resting_speed(solver) + rounding;
    const LevelSetPoint *points = &solver->points.items[contact->first];
    double gaps[MAX_SAMPLES_PER_PAIR], min_gap = 0;
    const SdfSample *best = NULL;
    for (size_t i = 0; i < contact->count; i++) {
        gaps[i] = predicted_gap(solver, contact, &points[i].sample, threshold);
        if (gaps[i] < min_gap) {
            min_gap = gaps[i];
            best = &points[i].sample;
        }
    }
    if (!best)
        return false;
    *deepest = *best;
    int ties = 1;
    for (size_t i = 0; i < contact->count; i++) {
        const SdfSample *sample = &points[i].sample;
        if (sample == best || gaps[i] > min_gap + 0.01 * slop ||
            vec3_dot(sample->normal, best->normal) < SAME_NORMAL)
            continue;
        ties++;
        deepest->arm_a = vec3_lerp(deepest->arm_a, sample->arm_a, 1.0 / ties);
        deepest->arm_b = vec3_lerp(deepest->arm_b, sample->arm_b, 1.0 / ties);
    }
    return true;
}

// Coulomb friction: against the slip, and enough to stop it, but no more than `limit` N s.
static Vec3 friction_impulse(const LevelSetBody *a, const LevelSetBody *b, const SdfSample *sample,
                             double limit) {
    Vec3 slip = vec3_reject(relative_velocity(a, b, sample), sample->normal);
    double speed = vec3_length(slip);
    if (speed == 0 || limit == 0)
        return vec3_splat(0);
    Vec3 tangent = vec3_normalize(slip);
    return vec3_scale(
        tangent,
        -scalar_min(speed / inverse_effective_mass(a, b, sample, tangent, tangent), limit));
}

// How far into the step they meet, s. Bodies with other neighbours collide at its start, since
// move_to_impact could put them inside those.
static double impact_delay(const LevelSet *solver, const LevelSetContact *contact,
                           const SdfSample *sample, double speed) {
    if (contact->a->contact_count > 1 || contact->b->contact_count > 1 ||
        contact->collision_count || sample->gap <= 0)
        return 0;
    double squared = speed * speed - 2 * normal_gravity(solver, contact, sample) * sample->gap;
    return scalar_min(2 * sample->gap / (speed + sqrt(scalar_max(squared, 0))), solver->step);
}

// Moves a body so that its new velocity takes it, after the delay, to where its old one would have.
static Vec3 move_to_impact(LevelSet *solver, uint32_t id, double delay) {
    RigidBody *body = &solver->world->bodies.items[id];
    LevelSetBody *sim = &solver->sims[id];
    if (sim->inverse_mass == 0)
        return vec3_splat(0);
    Vec3 shift = vec3_scale(vec3_sub(body->motion.velocity, sim->motion.velocity), delay);
    body->collider.pose.position = vec3_add(body->collider.pose.position, shift);
    sim->impact_delay = delay;
    return shift;
}

static void delay_collision(LevelSet *solver, const LevelSetContact *contact, double delay) {
    const Pair *pair = &solver->world->broad_phase.pairs.items[contact->pair];
    Vec3 shift =
        vec3_sub(move_to_impact(solver, pair->b, delay), move_to_impact(solver, pair->a, delay));
    LevelSetPoint *points = &solver->points.items[contact->first];
    for (size_t i = 0; i < contact->count; i++)
        points[i].sample.gap += vec3_dot(shift, points[i].sample.normal);
}

// The normal impulse, then friction on the slip that it leaves. Neither can add energy.
static void resolve_collision(LevelSet *solver, LevelSetContact *contact) {
    SdfSample sample;
    if (!find_deepest(solver, contact, &sample))
        return;
    LevelSetBody *a = contact->a, *b = contact->b;
    double speed = -sample_normal_speed(a->motion, b->motion, &sample);
    if (speed <= 0)
        return;
    double delay = impact_delay(solver, contact, &sample, speed);
    speed = scalar_max(speed - delay * normal_gravity(solver, contact, &sample), 0);
    double impulse = (1 + contact->material.restitution) * speed /
                     inverse_effective_mass(a, b, &sample, sample.normal, sample.normal);
    impulse_apply(a, b, &sample, vec3_scale(sample.normal, impulse));
    impulse_apply(a, b, &sample,
                  friction_impulse(a, b, &sample, contact->material.friction * impulse));
    a->had_impact = b->had_impact = true;
    contact->collision_count++;
    contact_mark_changed(solver, contact);
    contact_record_impact(solver, contact, &sample, speed, impulse);
    if (delay > 0)
        delay_collision(solver, contact, delay);
}

static int compare_pending(const void *first, const void *second) {
    const PendingCollision *a = first, *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->contact > b->contact) - (a->contact < b->contact);
}

// The earliest come first, or a ball could bounce off a body that lies just behind another.
static void list_pending(LevelSet *solver) {
    solver->pending.count = 0;
    for (uint32_t i = 0; i < solver->contacts.count; i++) {
        LevelSetContact *contact = &solver->contacts.items[i];
        SdfSample sample;
        if (contact->collision_count == MAX_COLLISIONS || !contact_begin_visit(solver, contact) ||
            !find_deepest(solver, contact, &sample))
            continue;
        double speed = -sample_normal_speed(contact->a->motion, contact->b->motion, &sample);
        if (speed > 0)
            ARRAY_PUSH(solver->pending, (PendingCollision){scalar_max(sample.gap, 0) / speed, i});
    }
    if (solver->pending.count)
        qsort(solver->pending.items, solver->pending.count, sizeof(PendingCollision),
              compare_pending);
}

void level_set_resolve_collisions(LevelSet *solver) {
    do {
        list_pending(solver);
        for (size_t i = 0; i < solver->pending.count; i++)
            resolve_collision(solver, &solver->contacts.items[solver->pending.items[i].contact]);
    } while (solver->pending.count);
}
