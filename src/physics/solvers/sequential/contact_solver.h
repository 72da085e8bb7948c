// Contact solver: finds non-negative normal impulses such that each point separates at no less than
// its target speed, with Coulomb friction in a round cone.
//
// A step has two solves. The mean solve finds the velocities that move the bodies. The end solve
// finds those that they end with, and counts only the points that have closed. An impact has the
// end solve alone. Either then applies restitution, but never so far that it would add kinetic
// energy.
#pragma once

#include "physics/dynamics/world.h"

// Forces and torques are those on the second body. The first gets the opposite.
typedef struct {
    Vec3 arm_a, arm_b;          // from each body's centre
    double target;              // the minimum separation speed in the mean solve, m/s
    double closed_below;        // it has closed if it pushed or separated no faster; or -INFINITY
    double impact_speed;        // the speed at which it would close, m/s
    Vec3 mean_force, end_force; // each solve's warm start, and then its result
    double normal_speed;        // result: the separation speed in the mean solve
    bool closed;                // result
    // The caller's.
    Float3 anchor; // in the smaller body's frame, to match it in the next step
    double gap;
} ConstraintPoint;

typedef struct Contact {
    Vec3 mean_torque, end_torque; // only with rolling or spinning resistance
    // The caller's: the query that found the points, and how far the bodies have moved since, m.
    double margin, separation, drift;
    Vec3 normal;
    ContactMaterial material;
    double restitution_threshold; // impacts up to this speed do not rebound, m/s
    double noise_speed;           // the caller's: speeds below this count as none, m/s
    double load;                  // result: the speed that the end solve took away, m/s
    double impulse;               // result: along the normal, with restitution, N s
    int count, capacity;
    ConstraintPoint points[];
} Contact;

// Stands for every fixed body.
#define FIXED_SLOT UINT32_MAX

// What a contact needs of the solver, cheapest first.
enum {
    CONSTRAINT_ANGULAR_FRICTION = 1 << 0, // it has rolling or spinning resistance
    CONSTRAINT_GENERAL = 1 << 1,          // one of its moving bodies is not a sphere
    CONSTRAINT_EXTRA_POINT = 1 << 2,
    CONSTRAINT_KINDS = CONSTRAINT_EXTRA_POINT * MANIFOLD_MAX_POINTS,
};

typedef struct {
    Contact *contact;
    uint32_t a, b; // indices of the problem's bodies
    uint8_t kind;
    // The caller's.
    bool pushes, had_impact, loaded, crushed;
    uint32_t pair;
    float violation; // the largest velocity error of its points before any impulse, m/s
    float slop;      // m
    double impulse;
} ContactConstraint;

typedef struct {
    double inverse_mass;
    Mat3 inverse_inertia;
    bool isotropic;
    Twist start;
    Twist mean, end; // results
} SolverBody;

typedef struct {
    SolverBody *bodies; // neighbours in space should be neighbours here
    const ContactConstraint *constraints;
    size_t body_count, constraint_count;
    double step;          // s; 0 for an impact
    Vec3 gravity_kick;    // the velocity that gravity adds in the step
    double tolerance;     // a solve stops once no impulse changes a speed by more, m/s
    double direct_budget; // what direct solves may cost, in iterations
    bool cold_start;      // there are no forces to warm start from
    bool is_trial;        // it gives up after TRIAL_ITERATIONS, with no results but forces
    int max_iterations;
    double max_residual; // above this it takes up to EXTRA_ITERATIONS more, m/s
} ContactProblem;

enum { EXTRA_ITERATIONS = 500, TRIAL_ITERATIONS = 8 };

// Scratch memory that solves reuse.
typedef struct ContactWorkspace ContactWorkspace;

ContactWorkspace *contact_workspace_create(void);
void contact_workspace_destroy(ContactWorkspace *workspace);

// Whether a problem with so many bodies is solved on several threads.
bool contact_solver_is_parallel(size_t bodies);

// Returns whether it met the tolerance, restitution aside.
bool contact_solver_solve(const ContactProblem *problem, ContactWorkspace *workspace, Cpu cpu);

static inline SolverBody solver_body(const RigidBody *body, Quat orientation, Twist start) {
    return (SolverBody){body->inverse_mass, rigid_body_inverse_inertia(body, orientation),
                        rigid_body_is_isotropic(body), start};
}

static inline uint8_t constraint_kind(const RigidBody *a, const RigidBody *b,
                                      const Contact *contact) {
    bool general = rigid_body_is_moving_nonsphere(a) || rigid_body_is_moving_nonsphere(b);
    bool angular_friction = contact->material.rolling > 0 || contact->material.spinning > 0;
    return (uint8_t)((contact->count - 1) * CONSTRAINT_EXTRA_POINT + general * CONSTRAINT_GENERAL +
                     angular_friction * CONSTRAINT_ANGULAR_FRICTION);
}

// The velocity of the second body's point relative to the first's.
static inline Vec3 point_velocity(const ConstraintPoint *point, Twist a, Twist b) {
    return vec3_sub(twist_velocity_at(b, point->arm_b), twist_velocity_at(a, point->arm_a));
}
