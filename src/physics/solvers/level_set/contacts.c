// The inelastic iterations: impulses that keep each sample's predicted position out of the other
// body. A later sweep may take back what an earlier one overdid, but each step starts from nothing.
#include "physics/solvers/level_set/impulse.h"

// These return the change of speed that they make, m/s.

static double hold_apart(Mover *a, Mover *b, TouchPoint *point, double step) {
    const Sample *sample = &point->sample;
    double shortfall =
        -parting_speed(a->motion, b->motion, sample) - scalar_max(sample->gap, 0) / step;
    double push = scalar_max(shortfall * point->normal_mass, -point->support);
    point->support += push;
    return point_push(a, b, point, push);
}

// No less than its inverse inertia about any axis.
static double turning_bound(const Mover *mover) {
    const Vec3 *columns = mover->inverse_inertia.column;
    return vec3_greatest(
        vec3_add(vec3_abs(columns[0]), vec3_add(vec3_abs(columns[1]), vec3_abs(columns[2]))));
}

// Only a pair with a sphere resists turning, and it has one point.
static double resist_turning(Touch *touch, const TouchPoint *point) {
    Mover *a = touch->a, *b = touch->b;
    Vec3 normal = point->sample.normal;
    double load = point->support + point->repulsion, turning = turning_bound(a) + turning_bound(b);
    Vec3 wanted =
        vec3_add_scaled(touch->resistance, vec3_sub(b->motion.spin, a->motion.spin), -1 / turning);
    double most_twist = touch->grip.spinning * load;
    Vec3 total =
        vec3_add_scaled(vec3_limit(vec3_across(wanted, normal), touch->grip.rolling * load), normal,
                        scalar_clamp(vec3_dot(wanted, normal), -most_twist, most_twist));
    Vec3 change = vec3_sub(total, touch->resistance);
    touch->resistance = total;
    a->motion.spin = vec3_sub(a->motion.spin, mat3_apply(&a->inverse_inertia, change));
    b->motion.spin = vec3_add(b->motion.spin, mat3_apply(&b->inverse_inertia, change));
    double radius = scalar_min(vec3_length(point->sample.arm_a), vec3_length(point->sample.arm_b));
    return vec3_length(change) * turning * radius;
}

double touch_hold(LevelSet *solver, Touch *touch) {
    TouchPoint *points = &solver->points.items[touch->first];
    double change = 0;
    for (size_t i = 0; i < touch->count; i++)
        change += hold_apart(touch->a, touch->b, &points[i], solver->step);
    for (size_t i = 0; i < touch->count; i++)
        change += point_rub(touch->a, touch->b, &points[i], touch->grip.friction);
    if (touch->grip.rolling > 0 || touch->grip.spinning > 0)
        change += resist_turning(touch, points);
    return change;
}

// Bodies can also meet too gently for a collision.
static void note_gentle_meeting(LevelSet *solver, const Touch *touch) {
    const World *world = solver->world;
    Pair *pair = &world->broad.pairs.items[touch->pair];
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    for (size_t i = 0; i < touch->count && !(pair->flags & PAIR_HAS_MET); i++) {
        const TouchPoint *point = &solver->points.items[touch->first + i];
        const Sample *sample = &point->sample;
        double speed = -parting_speed(a->motion, b->motion, sample); // as the step began
        if (sample->gap <= pair_slop(a, b) && speed <= 0)
            pair->flags |= PAIR_HAS_MET;
        else if (point->support > 0 && speed > 0)
            touches_note_meeting(solver, touch, sample, speed, point->support);
    }
}

void level_set_resolve_contacts(LevelSet *solver) {
    touches_sweep(solver, solver->every_touch.items, solver->every_touch.count, solver->sweeps,
                  touch_hold);
    for (size_t i = 0; i < solver->touches.count; i++)
        note_gentle_meeting(solver, &solver->touches.items[i]);
}
