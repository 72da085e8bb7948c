// Frictional contact as a nonlinear complementarity problem. With impulses j, the contacts'
// velocities are u = b + A j. Along each normal u >= 0, j >= 0 and u j = 0 (Signorini). In the
// tangent plane, j lies in a disc of radius friction times the normal impulse, and on its rim,
// against u, wherever u is not zero (Coulomb).
//
// A, the Delassus matrix, is never formed: it acts through the bodies' masses.
#pragma once

#include "physics/dynamics/rigid_body.h"

typedef struct {
    double inverse_mass;
    Mat3 inverse_inertia; // in world space
    Twist unconstrained;  // with no impulses
    Twist motion;         // with them
} ProblemBody;

// What a joint's row has in place of a contact's conditions. Within these limits on its impulse, N
// s, it keeps its velocity at `target_speed` along the normal, and at `tangent_target` across it.
typedef struct {
    double low, high; // along the normal
    double tangent;
    Vec3 tangent_target;
    // Unless 0, it yields at so many times the impulse that its island could need.
    double yield_ratio;
    double speed_allowance; // a change of speed to allow for in that, beyond the row's, m/s
} RowLimits;

// Three rows of the Jacobian. Most are a point's. An angular one with no limits resists the rolling
// and spinning of the point just before it. An angular row's velocity is `radius` times the
// relative angular velocity.
typedef struct {
    uint32_t a, b;
    Vec3 normal; // from a toward b
    Vec3 arm_a, arm_b;
    double target_speed; // of separation, m/s; positive for restitution, negative for a gap
    double friction;     // the tangent limit, over the point's normal impulse
    bool is_angular;
    bool has_yielded;             // set by island_solver_solve; see RowLimits
    double spin_friction, radius; // if angular: the limit about the normal, likewise; and m
    Vec3 impulse;                 // on b, N s; the warm start, then the solution
    const RowLimits *limits;      // NULL for a contact
    // Set by problem_prepare.
    double normal_mass, tangent_mass; // effective masses, kg
    Vec3 normal_response;             // the velocity that a unit normal impulse adds
} ConstraintRow;

// Body 0 stands for everything fixed, and is all zeros.
typedef struct {
    ARRAY(ProblemBody) bodies;
    ARRAY(ConstraintRow) rows;
} ConstraintProblem;

// Leaves only body 0.
void problem_clear(ConstraintProblem *problem);
void problem_free(ConstraintProblem *problem);

// Sets the rows' effective masses, and the bodies' velocities.
void problem_prepare(ConstraintProblem *problem);

// Recomputes the bodies' velocities from the impulses.
void problem_apply_impulses(ConstraintProblem *problem);

// The speed against which errors are judged: the greatest in b, leaving out gaps.
double problem_speed(const ConstraintProblem *problem);

// The impulse that would give all of its bodies the greatest change of speed that any row asks for.
double problem_impulse_scale(const ConstraintProblem *problem);

// How far the worst row is from its conditions, m/s. It is zero only at a solution.
double problem_residual(const ConstraintProblem *problem);

static inline Vec3 row_velocity_from(const ConstraintRow *row, const Twist *a, const Twist *b) {
    return row->is_angular
               ? vec3_scale(vec3_sub(b->spin, a->spin), row->radius)
               : vec3_sub(twist_velocity_at(*b, row->arm_b), twist_velocity_at(*a, row->arm_a));
}

static inline Vec3 row_velocity(const ConstraintRow *row, const ProblemBody *bodies) {
    Vec3 velocity = row_velocity_from(row, &bodies[row->a].motion, &bodies[row->b].motion);
    return row->limits ? vec3_sub(velocity, row->limits->tangent_target) : velocity;
}

// The linear and angular impulse on the body with this arm.
static inline Twist row_wrench(const ConstraintRow *row, Vec3 arm, Vec3 impulse) {
    return row->is_angular ? (Twist){.spin = vec3_scale(impulse, row->radius)}
                           : (Twist){impulse, vec3_cross(arm, impulse)};
}

static inline Twist problem_body_response(const ProblemBody *body, Twist wrench) {
    return (Twist){vec3_scale(wrench.velocity, body->inverse_mass),
                   mat3_apply(&body->inverse_inertia, wrench.spin)};
}

static inline void row_apply_impulse(const ConstraintRow *row, ProblemBody *bodies, Vec3 impulse) {
    ProblemBody *a = &bodies[row->a], *b = &bodies[row->b];
    if (row->a)
        a->motion = twist_add_scaled(
            a->motion, problem_body_response(a, row_wrench(row, row->arm_a, impulse)), -1);
    if (row->b)
        b->motion = twist_add_scaled(
            b->motion, problem_body_response(b, row_wrench(row, row->arm_b, impulse)), 1);
}

// Then its limits follow the load of the row before it.
static inline bool row_is_angular_friction(const ConstraintRow *row) {
    return row->is_angular && !row->limits;
}

// The normal impulse that limits this row's friction.
static inline double row_load(const ConstraintRow *row) {
    const ConstraintRow *point = row - row_is_angular_friction(row);
    return scalar_max(vec3_dot(point->impulse, point->normal), 0);
}

// Projects a normal impulse onto its limits.
static inline double row_clamp_normal(const ConstraintRow *row, double impulse, double load) {
    if (row->limits)
        return scalar_clamp(impulse, row->limits->low, row->limits->high);
    return row->is_angular
               ? scalar_clamp(impulse, -row->spin_friction * load, row->spin_friction * load)
               : scalar_max(impulse, 0);
}

// The greatest allowed tangent impulse.
static inline double row_tangent_limit(const ConstraintRow *row, double load) {
    return row->limits ? row->limits->tangent : row->friction * load;
}
