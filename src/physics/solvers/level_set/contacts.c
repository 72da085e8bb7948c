// Inelastic contact iterations: accumulated impulses that keep each sample's predicted position out
// of the other body. A later iteration may take back what an earlier one overdid. Only `shock` warm
// starts them.
#include "physics/solvers/level_set/impulse.h"

// The most in a step, with a warm start and without.
enum { WARM_ITERATIONS = 10, COLD_ITERATIONS = 16 };

// Successive over-relaxation, without which cold iterations carry little weight down a stack.
#define RELAXATION 1.75

// These return the change of speed that they make, m/s.

static double solve_normal(LevelSetBody *a, LevelSetBody *b, LevelSetPoint *point, double step,
                           double relaxation) {
    const SdfSample *sample = &point->sample;
    double residual =
        -sample_normal_speed(a->motion, b->motion, sample) - scalar_max(sample->gap, 0) / step;
    double impulse = scalar_max(relaxation * residual * point->normal_mass, -point->normal_impulse);
    point->normal_impulse += impulse;
    return point_apply_normal(a, b, point, impulse);
}

// No less than its inverse inertia about any axis.
static double max_inverse_inertia(const LevelSetBody *sim) {
    const Vec3 *columns = sim->inverse_inertia.column;
    return vec3_max_component(
        vec3_add(vec3_abs(columns[0]), vec3_add(vec3_abs(columns[1]), vec3_abs(columns[2]))));
}

// Only a pair with a sphere has rolling or spinning resistance, and it has one point.
static double solve_angular_friction(LevelSetContact *contact, const LevelSetPoint *point) {
    LevelSetBody *a = contact->a, *b = contact->b;
    Vec3 normal = point->sample.normal;
    double load = point->normal_impulse + point->repulsion,
           inverse_inertia = max_inverse_inertia(a) + max_inverse_inertia(b);
    Vec3 unclamped = vec3_add_scaled(contact->resistance, vec3_sub(b->motion.spin, a->motion.spin),
                                     -1 / inverse_inertia);
    double max_spinning = contact->material.spinning * load;
    Vec3 total = vec3_add_scaled(
        vec3_clamp_length(vec3_reject(unclamped, normal), contact->material.rolling * load), normal,
        scalar_clamp(vec3_dot(unclamped, normal), -max_spinning, max_spinning));
    Vec3 change = vec3_sub(total, contact->resistance);
    contact->resistance = total;
    a->motion.spin = vec3_sub(a->motion.spin, mat3_apply(&a->inverse_inertia, change));
    b->motion.spin = vec3_add(b->motion.spin, mat3_apply(&b->inverse_inertia, change));
    double radius = scalar_min(vec3_length(point->sample.arm_a), vec3_length(point->sample.arm_b));
    return vec3_length(change) * inverse_inertia * radius;
}

double contact_solve(LevelSet *solver, LevelSetContact *contact) {
    LevelSetPoint *points = &solver->points.items[contact->first];
    int a = contact->a->contact_count, b = contact->b->contact_count;
    bool is_in_stack = a > 0 && b > 0 && a + b > 2;
    double change = 0, relaxation = is_in_stack && !solver->shock ? RELAXATION : 1;
    for (size_t i = 0; i < contact->count; i++)
        change += solve_normal(contact->a, contact->b, &points[i], solver->step, relaxation);
    for (size_t i = 0; i < contact->count; i++)
        change +=
            point_solve_friction(contact->a, contact->b, &points[i], contact->material.friction);
    if (contact->material.rolling > 0 || contact->material.spinning > 0)
        change += solve_angular_friction(contact, points);
    return change;
}

// Bodies can also touch too gently for a collision.
static void record_slow_contact(LevelSet *solver, const LevelSetContact *contact) {
    const World *world = solver->world;
    Pair *pair = &world->broad_phase.pairs.items[contact->pair];
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    for (size_t i = 0; i < contact->count && !(pair->flags & PAIR_HAS_TOUCHED); i++) {
        const LevelSetPoint *point = &solver->points.items[contact->first + i];
        const SdfSample *sample = &point->sample;
        double speed = -sample_normal_speed(a->motion, b->motion, sample); // as the step began
        if (sample->gap <= pair_slop(a, b) && speed <= 0)
            pair->flags |= PAIR_HAS_TOUCHED;
        else if (point->normal_impulse > 0 && speed > 0)
            contact_record_impact(solver, contact, sample, speed, point->normal_impulse);
    }
}

void level_set_resolve_contacts(LevelSet *solver) {
    contacts_iterate(solver, solver->all_contacts.items, solver->all_contacts.count,
                     solver->shock ? WARM_ITERATIONS : COLD_ITERATIONS, contact_solve);
    contacts_iterate_overloaded(solver, contact_solve);
    for (size_t i = 0; i < solver->contacts.count; i++)
        record_slow_contact(solver, &solver->contacts.items[i]);
}
