#include "physics/solvers/level_set/impulse.h"

// A change of speed under this share of what gravity gives in a step needs no further sweep.
#define SETTLED 2e-4

void touch_prepare(LevelSet *solver, Touch *touch) {
    const Mover *a = touch->a, *b = touch->b;
    for (size_t i = 0; i < touch->count; i++) {
        TouchPoint *point = &solver->points.items[touch->first + i];
        const Sample *sample = &point->sample;
        Vec3 normal = sample->normal;
        point->turn_a = mat3_apply(&a->inverse_inertia, vec3_cross(sample->arm_a, normal));
        point->turn_b = mat3_apply(&b->inverse_inertia, vec3_cross(sample->arm_b, normal));
        point->normal_mass = 1 / mobility(a, b, sample, normal, normal);
        point->slip_mass = 0;
    }
}

// The least mass that the point shows to a push across the normal. With one mass for all
// directions, sliding friction ends up exactly against the slip.
static double least_slip_mass(const Mover *a, const Mover *b, const Sample *sample) {
    Vec3 first = vec3_perpendicular(sample->normal), second = vec3_cross(sample->normal, first);
    double one = mobility(a, b, sample, first, first), two = mobility(a, b, sample, second, second);
    double mixed = mobility(a, b, sample, first, second);
    return least_mass_in_plane(one, mixed, two);
}

double point_rub(Mover *a, Mover *b, TouchPoint *point, double friction) {
    const Sample *sample = &point->sample;
    double most = friction * (point->support + point->repulsion);
    if (most <= 0 && vec3_is_zero(point->friction))
        return 0;
    if (point->slip_mass == 0)
        point->slip_mass = least_slip_mass(a, b, sample);
    Vec3 slip = vec3_across(relative_velocity(a, b, sample), sample->normal);
    Vec3 total = vec3_limit(vec3_add_scaled(point->friction, slip, -point->slip_mass), most);
    Vec3 change = vec3_sub(total, point->friction);
    point->friction = total;
    impulse_apply(a, b, sample, change);
    return vec3_greatest(vec3_abs(change)) / point->slip_mass;
}

void touches_sweep(LevelSet *solver, const uint32_t *touches, size_t count, int sweeps,
                   TouchVisit *visit) {
    double settled = SETTLED * solver->world->gravity * solver->step;
    for (size_t i = 0; i < count; i++)
        solver->touches.items[touches[i]].visited_at = 0;
    bool any = true;
    for (int sweep = 0; any && sweep < sweeps; sweep++) {
        any = false;
        for (size_t i = 0; i < count; i++) {
            Touch *touch = &solver->touches.items[touches[i]];
            if (touch_begin_visit(solver, touch) && visit(solver, touch) > settled) {
                touch_mark_pushed(solver, touch);
                any = true;
            }
        }
    }
}
