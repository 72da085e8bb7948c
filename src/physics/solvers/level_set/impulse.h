// An impulse at one sample: it acts on b, and its opposite on a.
#pragma once

#include "physics/solvers/level_set/level_set.h"

// Of b relative to a.
static inline Vec3 relative_velocity(const Mover *a, const Mover *b, const Sample *sample) {
    return vec3_sub(motion_at(b->motion, sample->arm_b), motion_at(a->motion, sample->arm_a));
}

static inline void mover_push(Mover *mover, Vec3 arm, Vec3 impulse) {
    Vec3 turn = mat3_apply(&mover->inverse_inertia, vec3_cross(arm, impulse));
    mover->motion.velocity = vec3_add_scaled(mover->motion.velocity, impulse, mover->inverse_mass);
    mover->motion.spin = vec3_add(mover->motion.spin, turn);
}

static inline void impulse_apply(Mover *a, Mover *b, const Sample *sample, Vec3 impulse) {
    mover_push(a, sample->arm_a, vec3_negate(impulse));
    mover_push(b, sample->arm_b, impulse);
}

// The change of relative velocity along `measured` for a unit impulse along `pushed`, 1/kg.
static inline double mobility(const Mover *a, const Mover *b, const Sample *sample, Vec3 pushed,
                              Vec3 measured) {
    Vec3 turn_a = mat3_apply(&a->inverse_inertia, vec3_cross(sample->arm_a, pushed));
    Vec3 turn_b = mat3_apply(&b->inverse_inertia, vec3_cross(sample->arm_b, pushed));
    return (a->inverse_mass + b->inverse_mass) * vec3_dot(pushed, measured) +
           vec3_dot(turn_a, vec3_cross(sample->arm_a, measured)) +
           vec3_dot(turn_b, vec3_cross(sample->arm_b, measured));
}

// A touch needs another visit only if one of its bodies has been pushed since the last.
static inline bool touch_is_settled(const Touch *touch) {
    return touch->visited_at > touch->a->pushed_at && touch->visited_at > touch->b->pushed_at;
}

static inline bool touch_begin_visit(LevelSet *solver, Touch *touch) {
    if (touch_is_settled(touch))
        return false;
    touch->visited_at = ++solver->clock;
    return true;
}

static inline void touch_mark_pushed(const LevelSet *solver, const Touch *touch) {
    if (touch->a->inverse_mass > 0)
        touch->a->pushed_at = solver->clock;
    if (touch->b->inverse_mass > 0)
        touch->b->pushed_at = solver->clock;
}

// Works out its points' masses, from the movers as they are now.
void touch_prepare(LevelSet *solver, Touch *touch);

// Along the normal. This and the rest return the change of speed that they make, m/s.
static inline double point_push(Mover *a, Mover *b, const TouchPoint *point, double push) {
    if (push == 0)
        return 0;
    Vec3 normal = point->sample.normal;
    a->motion = motion_add_scaled(
        a->motion, (Twist){vec3_scale(normal, a->inverse_mass), point->turn_a}, -push);
    b->motion = motion_add_scaled(
        b->motion, (Twist){vec3_scale(normal, b->inverse_mass), point->turn_b}, push);
    return fabs(push) / point->normal_mass;
}

// Moves the point's friction toward what stops its slip, within the cone of its normal impulses.
double point_rub(Mover *a, Mover *b, TouchPoint *point, double friction);

typedef double TouchVisit(LevelSet *solver, Touch *touch);

// Visits these touches, given by their numbers, until they settle or the sweeps run out.
void touches_sweep(LevelSet *solver, const uint32_t *touches, size_t count, int sweeps,
                   TouchVisit *visit);
