// The one constraint type, for contacts and joints alike, and the complementarity problem that an
// island's constraints make.
//
// A constraint is a block of Jacobian rows that share a normal. Each point has a row along it
// (Signorini). One friction block, of two tangents and the twist, has an ellipsoidal limit surface
// (Coulomb; Howe and Cutkosky, 1996). Three more rows may resist relative rotation. Every row keeps
// its relative velocity at a target, as far as the limits on its impulse allow.
#pragma once

#include "physics/dynamics/rigid_body.h"

// A step solves for the mean velocity that moves the bodies, and then for the velocity that they
// end with. Each kind of solve keeps its own forces, which warm start the next of that kind.
typedef enum { SOLVE_MEAN, SOLVE_END, SOLVE_IMPACT, SOLVE_KINDS } SolveKind;

// A target that leaves its row out.
#define ROW_OFF (-1e300)

// Forces act on the second body, and velocities are its own less the first's. The solver loads
// runs of eight doubles, so the order of the members matters here and in the next three.
typedef struct {
    Vec3 offset;   // from the constraint's anchor
    double target; // the separation speed, m/s
    double force[SOLVE_KINDS];
    double speed; // result: the separation speed

    // The caller's.
    double gap;
    double approach; // at the start of the step, m/s
    float bias;      // the relative acceleration that comes from curvature, m/s^2
    bool is_watched; // its impact is left to a time-of-impact event
} ConstraintPoint;

typedef struct {
    Vec3 tangent;
    double twist; // the torque over the twist radius
} FrictionForce;

// For joints, and for rolling resistance. Limits are impulses. Angular rows are scaled by `radius`,
// so their velocities are in m/s and their forces in N.
typedef struct {
    Vec3 spin_target;
    double low, high;           // of each point
    double spin_low, spin_high; // about the normal
    double roll_limit;          // about the tangents
    double rolling, spinning;   // what the load adds to those two, per unit
    double radius;
    Vec3 torque[SOLVE_KINDS];
} AngularRows;

typedef struct {
    Vec3 normal;     // from the first body toward the second
    double friction; // the friction block's limit, per unit of the points' load
    Vec3 arm_a;      // from each body's centre to the anchor, where friction acts
    double twist_radius;
    Vec3 arm_b;
    double tangent_limit; // an impulse that friction may reach with no load
    Vec3 tangent_target;
    double twist_target; // rad/s
    FrictionForce friction_force[SOLVE_KINDS];
    ConstraintPoint *points;
    AngularRows *angular; // NULL if the points can only push, and rotation is free
    int count;
    double load; // result: the speed that the points' impulses took away, m/s
} Constraint;

// What a constraint needs of the solver, cheapest first.
enum {
    CONSTRAINT_GENERAL = 1 << 0, // it is more than a plain contact of spheres
    CONSTRAINT_EXTRA_POINT = 1 << 1,
    CONSTRAINT_ANGULAR = CONSTRAINT_EXTRA_POINT * MANIFOLD_MAX_POINTS,
    CONSTRAINT_KINDS = 2 * CONSTRAINT_ANGULAR,
};

// A problem with so many bodies is solved on several threads.
enum { MIN_SPLIT_BODIES = 200 };

// Stands for every body that constraints cannot move.
#define FIXED_SLOT UINT32_MAX

// A constraint's place in a problem.
typedef struct {
    Constraint *constraint;
    uint32_t a, b; // indices of the problem's bodies
    uint8_t kind;
    bool is_off; // see solver_drop_links
} ConstraintLink;

typedef struct {
    double inverse_mass;
    Vec3 inverse_inertia; // about its principal axes
    Quat axes;            // in world space; unused if its inertia is isotropic
    Twist start;          // with no constraints
    Twist motion;         // result
} SolverBody;

typedef struct {
    ARRAY(SolverBody) bodies; // neighbours in space should be neighbours here
    ARRAY(ConstraintLink) links;
    SolveKind kind;
    double duration; // for which the forces act, s; 1 for an impact, whose forces are impulses
} ConstraintProblem;

static inline uint8_t constraint_kind(const Constraint *constraint, bool only_spheres_move) {
    bool is_general = !only_spheres_move || constraint->count > 1 || constraint->angular;
    return (uint8_t)((constraint->angular ? CONSTRAINT_ANGULAR : 0) +
                     (constraint->count - 1) * CONSTRAINT_EXTRA_POINT +
                     is_general * CONSTRAINT_GENERAL);
}

// At a point that is `offset` from the anchor.
static inline Vec3 constraint_velocity(const Constraint *constraint, Vec3 offset, Twist a,
                                       Twist b) {
    return vec3_sub(twist_velocity_at(b, vec3_add(constraint->arm_b, offset)),
                    twist_velocity_at(a, vec3_add(constraint->arm_a, offset)));
}

// The sum of the points' forces.
static inline double constraint_normal_force(const Constraint *constraint, SolveKind kind) {
    double sum = 0;
    for (int k = 0; k < constraint->count; k++)
        sum += constraint->points[k].force[kind];
    return sum;
}

// The whole force, and the torque about the anchor.
Twist constraint_wrench(const Constraint *constraint, SolveKind kind);

void constraint_clear_forces(Constraint *constraint, SolveKind kind);
