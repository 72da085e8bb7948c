// Effective masses, friction, and the Gauss-Seidel loop of the level-set solvers.
#include "physics/solvers/level_set/impulse.h"

// A change of speed under this fraction of what gravity gives in a step needs no further iteration.
#define ITERATION_TOLERANCE 2e-4

void contact_prepare(LevelSet *solver, LevelSetContact *contact) {
    const LevelSetBody *a = contact->a, *b = contact->b;
    for (size_t i = 0; i < contact->count; i++) {
        LevelSetPoint *point = &solver->points.items[contact->first + i];
        const SdfSample *sample = &point->sample;
        Vec3 normal = sample->normal;
        point->angular_a = mat3_apply(&a->inverse_inertia, vec3_cross(sample->arm_a, normal));
        point->angular_b = mat3_apply(&b->inverse_inertia, vec3_cross(sample->arm_b, normal));
        point->normal_mass = 1 / inverse_effective_mass(a, b, sample, normal, normal);
        point->tangent_mass = 0;
    }
}

// The smallest effective mass in the tangent plane. With one mass for all directions, sliding
// friction ends up exactly against the slip.
static double sample_tangent_mass(const LevelSetBody *a, const LevelSetBody *b,
                                  const SdfSample *sample) {
    Vec3 first = vec3_perpendicular(sample->normal), second = vec3_cross(sample->normal, first);
    double xx = inverse_effective_mass(a, b, sample, first, first),
           yy = inverse_effective_mass(a, b, sample, second, second);
    double xy = inverse_effective_mass(a, b, sample, first, second);
    return min_tangent_mass(xx, xy, yy);
}

double point_solve_friction(LevelSetBody *a, LevelSetBody *b, LevelSetPoint *point,
                            double friction) {
    const SdfSample *sample = &point->sample;
    double limit = friction * (point->normal_impulse + point->repulsion);
    if (limit <= 0 && vec3_is_zero(point->friction))
        return 0;
    if (point->tangent_mass == 0)
        point->tangent_mass = sample_tangent_mass(a, b, sample);
    Vec3 slip = vec3_reject(relative_velocity(a, b, sample), sample->normal);
    Vec3 total =
        vec3_clamp_length(vec3_add_scaled(point->friction, slip, -point->tangent_mass), limit);
    Vec3 change = vec3_sub(total, point->friction);
    point->friction = total;
    impulse_apply(a, b, sample, change);
    return vec3_max_component(vec3_abs(change)) / point->tangent_mass;
}

void contacts_iterate(LevelSet *solver, const uint32_t *contacts, size_t count, int iterations,
                      ContactVisitor *visit) {
    double tolerance = ITERATION_TOLERANCE * solver->world->gravity * solver->step;
    for (size_t i = 0; i < count; i++)
        solver->contacts.items[contacts[i]].visited_at = 0;
    bool any = true;
    for (int iteration = 0; any && iteration < iterations; iteration++) {
        any = false;
        for (size_t i = 0; i < count; i++) {
            LevelSetContact *contact = &solver->contacts.items[contacts[i]];
            if (contact_begin_visit(solver, contact) && visit(solver, contact) > tolerance) {
                contact_mark_changed(solver, contact);
                any = true;
            }
        }
    }
}
