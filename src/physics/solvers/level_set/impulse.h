// Impulses at one sample, for the level-set solvers: each acts on b, and its opposite on a.
#pragma once

#include "physics/solvers/level_set/level_set.h"

// Of b relative to a.
static inline Vec3 relative_velocity(const LevelSetBody *a, const LevelSetBody *b,
                                     const SdfSample *sample) {
    return vec3_sub(twist_velocity_at(b->motion, sample->arm_b),
                    twist_velocity_at(a->motion, sample->arm_a));
}

static inline void body_apply_impulse(LevelSetBody *sim, Vec3 arm, Vec3 impulse) {
    Vec3 spin_change = mat3_apply(&sim->inverse_inertia, vec3_cross(arm, impulse));
    sim->motion.velocity = vec3_add_scaled(sim->motion.velocity, impulse, sim->inverse_mass);
    sim->motion.spin = vec3_add(sim->motion.spin, spin_change);
}

static inline void impulse_apply(LevelSetBody *a, LevelSetBody *b, const SdfSample *sample,
                                 Vec3 impulse) {
    body_apply_impulse(a, sample->arm_a, vec3_negate(impulse));
    body_apply_impulse(b, sample->arm_b, impulse);
}

// The change of relative velocity along `measured` for a unit impulse along `applied`, 1/kg.
static inline double inverse_effective_mass(const LevelSetBody *a, const LevelSetBody *b,
                                            const SdfSample *sample, Vec3 applied, Vec3 measured) {
    Vec3 angular_a = mat3_apply(&a->inverse_inertia, vec3_cross(sample->arm_a, applied));
    Vec3 angular_b = mat3_apply(&b->inverse_inertia, vec3_cross(sample->arm_b, applied));
    return (a->inverse_mass + b->inverse_mass) * vec3_dot(applied, measured) +
           vec3_dot(angular_a, vec3_cross(sample->arm_a, measured)) +
           vec3_dot(angular_b, vec3_cross(sample->arm_b, measured));
}

// A contact needs another visit only if one of its bodies has had an impulse since the last.
static inline bool contact_is_converged(const LevelSetContact *contact) {
    return contact->visited_at > contact->a->changed_at &&
           contact->visited_at > contact->b->changed_at;
}

static inline bool contact_begin_visit(LevelSet *solver, LevelSetContact *contact) {
    if (contact_is_converged(contact))
        return false;
    contact->visited_at = ++solver->clock;
    return true;
}

static inline void contact_mark_changed(const LevelSet *solver, const LevelSetContact *contact) {
    if (contact->a->inverse_mass > 0)
        contact->a->changed_at = solver->clock;
    if (contact->b->inverse_mass > 0)
        contact->b->changed_at = solver->clock;
}

// Computes its points' effective masses, from the bodies as they are now.
void contact_prepare(LevelSet *solver, LevelSetContact *contact);

// Along the normal. This and the rest return the change of speed that they make, m/s.
static inline double point_apply_normal(LevelSetBody *a, LevelSetBody *b,
                                        const LevelSetPoint *point, double impulse) {
    if (impulse == 0)
        return 0;
    Vec3 normal = point->sample.normal;
    a->motion = twist_add_scaled(
        a->motion, (Twist){vec3_scale(normal, a->inverse_mass), point->angular_a}, -impulse);
    b->motion = twist_add_scaled(
        b->motion, (Twist){vec3_scale(normal, b->inverse_mass), point->angular_b}, impulse);
    return fabs(impulse) / point->normal_mass;
}

// Moves the point's friction toward what stops its slip, within the cone of its normal impulses.
double point_solve_friction(LevelSetBody *a, LevelSetBody *b, LevelSetPoint *point,
                            double friction);

typedef double ContactVisitor(LevelSet *solver, LevelSetContact *contact);

// Gauss-Seidel: visits these contacts, given by index, until they converge or the iterations run
// out.
void contacts_iterate(LevelSet *solver, const uint32_t *contacts, size_t count, int iterations,
                      ContactVisitor *visit);

// A light body under a heavy one needs iterations in proportion to their mass ratio. These are for
// such bodies' contacts alone, after contacts_iterate on all.
void contacts_iterate_overloaded(LevelSet *solver, ContactVisitor *visit);
