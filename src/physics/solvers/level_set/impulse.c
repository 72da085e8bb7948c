// Effective masses, friction, and the Gauss-Seidel loop of the level-set solvers.
#include "physics/solvers/level_set/impulse.h"

// A change of speed under this fraction of what gravity gives in a step needs no further iteration.
#define ITERATION_TOLERANCE 2e-4

// A body that bears over so many times its mass gets extra sweeps for each further multiple.
enum { MIN_OVERLOAD = 5, SWEEPS_PER_RATIO = 5, MAX_OVERLOAD_SWEEPS = 4000 };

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

// Returns whether any contact made a change.
static bool sweep(LevelSet *solver, const uint32_t *contacts, size_t count, ContactVisitor *visit) {
    double tolerance = ITERATION_TOLERANCE * solver->world->gravity * solver->step;
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        LevelSetContact *contact = &solver->contacts.items[contacts[i]];
        if (contact_begin_visit(solver, contact) && visit(solver, contact) > tolerance) {
            contact_mark_changed(solver, contact);
            any = true;
        }
    }
    return any;
}

void contacts_iterate(LevelSet *solver, const uint32_t *contacts, size_t count, int iterations,
                      ContactVisitor *visit) {
    for (size_t i = 0; i < count; i++)
        solver->contacts.items[contacts[i]].visited_at = 0;
    bool any = true;
    for (int iteration = 0; any && iteration < iterations; iteration++)
        any = sweep(solver, contacts, count, visit);
}

void contacts_iterate_overloaded(LevelSet *solver, ContactVisitor *visit) {
    Indices *list = &solver->overloaded;
    ARRAY_COPY(*list, solver->all_contacts);
    for (int sweeps = 0; list->count && sweeps < MAX_OVERLOAD_SWEEPS; sweeps++) {
        double ratio = MIN_OVERLOAD + (double)sweeps / SWEEPS_PER_RATIO;
        size_t kept = 0;
        for (size_t i = 0; i < list->count; i++) {
            const LevelSetContact *contact = &solver->contacts.items[list->items[i]];
            if (scalar_max(contact->a->load_ratio, contact->b->load_ratio) > ratio)
                list->items[kept++] = list->items[i];
        }
        list->count = kept;
        if (!sweep(solver, list->items, kept, visit))
            break;
    }
}
