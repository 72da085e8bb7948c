// A frictional complementarity problem. With impulses j, the contacts' velocities are u = b + A j.
// Along each normal u >= 0, j >= 0 and u j = 0. Across it, j lies in a disc of radius friction
// times the normal impulse, and on the rim, against u, wherever u is not zero.
//
// A is never formed: it acts through the bodies' masses.
#pragma once

#include "physics/rigid_body.h"

typedef struct {
    double inverse_mass;
    Mat3 inverse_inertia; // in world axes
    Twist free;           // with no impulses
    Twist motion;         // with them
} ProblemBody;

// What a joint's row has in place of a contact's conditions. Within these limits on its impulse,
// N s, it keeps its velocity at `least_speed` along the normal, and at `drift` across it.
typedef struct {
    double low, high; // along the normal
    double across;
    Vec3 drift;
    double leverage; // unless 0, it yields at so many times the impulse that its island could need
    double unrest;   // a change of speed to allow for in that, though the row may not show it, m/s
} Bounds;

// Three rows of the problem. Most are a point's. One that `turns` resists the rolling and spinning
// of the point just before it: its velocity is `radius` times the relative spin.
typedef struct {
    uint32_t a, b;
    Vec3 normal; // from a toward b
    Vec3 arm_a, arm_b;
    double least_speed; // of parting, m/s; a rebound makes it positive, and a gap negative
    double friction;    // the limit across the normal, over the point's normal impulse
    bool turns;
    bool has_yielded;     // set by islands_converge; see Bounds
    double twist, radius; // if it turns: the limit about the normal, likewise; and m
    Vec3 impulse;         // on b, N s; a first guess, then the answer
    const Bounds *bounds; // NULL for a contact
    // Set by problem_prepare.
    double normal_mass, cross_mass; // kg
    Vec3 normal_response;           // the velocity that a unit normal impulse adds
} Row;

// Body 0 stands for everything fixed, and is all zeros.
typedef struct {
    ARRAY(ProblemBody) bodies;
    ARRAY(Row) rows;
} Problem;

// Leaves only body 0.
void problem_clear(Problem *problem);
void problem_free(Problem *problem);

// Sets the rows' masses, and the bodies' motions.
void problem_prepare(Problem *problem);

// Sets the bodies' motions afresh from the impulses.
void problem_apply_impulses(Problem *problem);

// The speed against which errors are judged: the greatest in b, leaving out gaps.
double problem_speed(const Problem *problem);

// The impulse that would give all of its bodies the greatest change of speed that any row asks for.
double problem_demand(const Problem *problem);

// How far the worst row is from its conditions, m/s. It is zero only at a solution.
double problem_residual(const Problem *problem);

static inline Vec3 row_velocity_from(const Row *row, const Twist *a, const Twist *b) {
    return row->turns ? vec3_scale(vec3_sub(b->spin, a->spin), row->radius)
                      : vec3_sub(motion_at(*b, row->arm_b), motion_at(*a, row->arm_a));
}

static inline Vec3 row_velocity(const Row *row, const ProblemBody *bodies) {
    Vec3 velocity = row_velocity_from(row, &bodies[row->a].motion, &bodies[row->b].motion);
    return row->bounds ? vec3_sub(velocity, row->bounds->drift) : velocity;
}

// The linear and angular impulse on the body with this arm.
static inline Twist row_wrench(const Row *row, Vec3 arm, Vec3 impulse) {
    return row->turns ? (Twist){.spin = vec3_scale(impulse, row->radius)}
                      : (Twist){impulse, vec3_cross(arm, impulse)};
}

static inline Twist problem_body_response(const ProblemBody *body, Twist wrench) {
    return (Twist){vec3_scale(wrench.velocity, body->inverse_mass),
                   mat3_apply(&body->inverse_inertia, wrench.spin)};
}

static inline void row_push(const Row *row, ProblemBody *bodies, Vec3 impulse) {
    ProblemBody *a = &bodies[row->a], *b = &bodies[row->b];
    if (row->a)
        a->motion = motion_add_scaled(
            a->motion, problem_body_response(a, row_wrench(row, row->arm_a, impulse)), -1);
    if (row->b)
        b->motion = motion_add_scaled(
            b->motion, problem_body_response(b, row_wrench(row, row->arm_b, impulse)), 1);
}

// Whether its limits follow the load of the row before it.
static inline bool row_leans(const Row *row) { return row->turns && !row->bounds; }

// The normal impulse that limits this row's friction.
static inline double row_load(const Row *row) {
    const Row *point = row - row_leans(row);
    return scalar_max(vec3_dot(point->impulse, point->normal), 0);
}

// The nearest allowed impulse along the normal.
static inline double row_limit_along(const Row *row, double impulse, double load) {
    if (row->bounds)
        return scalar_clamp(impulse, row->bounds->low, row->bounds->high);
    return row->turns ? scalar_clamp(impulse, -row->twist * load, row->twist * load)
                      : scalar_max(impulse, 0);
}

// The greatest allowed impulse across the normal.
static inline double row_limit_across(const Row *row, double load) {
    return row->bounds ? row->bounds->across : row->friction * load;
}
