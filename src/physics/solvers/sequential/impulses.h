// Finds the impulses at a set of contacts: none pulls, each point separates at no less than its
// target speed, and friction stays within a round cone.
//
// A step has two solves. The first finds the mean velocities that move the bodies. The second finds
// those that they end with, and counts only the points that have closed. An impact has the second
// alone. Either then goes on to the rebound, but never so far that it would add kinetic energy.
#pragma once

#include "physics/world.h"

// Forces and torques are those on the second body. The first gets the opposite.
typedef struct {
    Vec3 arm_a, arm_b; // from each body's centre
    double target;     // the least speed of separation in the first solve, m/s
    double closing;    // it has closed if it pushed or separated no faster than this; or -INFINITY
    double arrival;    // the speed at which it would close, m/s
    Vec3 moving_force, ending_force; // each solve starts from these, and leaves its own
    double parting;                  // result: the speed of separation in the first solve
    bool closed;                     // result
    // The caller's.
    Float3 anchor; // in the axes of the smaller body, to recognise it in the next step
    double gap;
} ContactPoint;

typedef struct Contact {
    Vec3 moving_torque, ending_torque; // only with rolling or spinning resistance
    // The caller's: how the points were found, and how far the bodies have moved since, m.
    double margin, separation, wear;
    Vec3 normal;
    Grip grip;
    double least_bounce; // a point that arrives no faster does not rebound, m/s
    double noise;        // the caller's: speeds below this count as none, m/s
    double load;         // result: the speed that the second solve took away, m/s
    double impulse;      // result: along the normal, with the rebound, N s
    int count, capacity;
    ContactPoint points[];
} Contact;

// Stands for every fixed body.
#define FIXED_SLOT UINT32_MAX

// What a contact needs of the solver, cheapest first.
enum {
    LINK_TWISTS = 1 << 0,  // it has rolling or spinning resistance
    LINK_CORNERS = 1 << 1, // one of its moving bodies is not a sphere
    LINK_ONE_MORE_POINT = 1 << 2,
    LINK_KINDS = LINK_ONE_MORE_POINT * MANIFOLD_MAX_POINTS,
};

typedef struct {
    Contact *contact;
    uint32_t a, b; // indices of the problem's bodies
    uint8_t kind;
    // The caller's.
    bool presses, struck, loaded, crushed;
    uint32_t pair;
    float urge; // the most by which a point falls short of its target, unpushed, m/s
    float slop; // m
    double impulse;
} Link;

typedef struct {
    double inverse_mass;
    Mat3 inverse_inertia;
    bool isotropic;
    Twist start;
    Twist mean, end; // results
} ImpulseBody;

typedef struct {
    ImpulseBody *bodies; // neighbours in space should be neighbours here
    const Link *links;
    size_t body_count, link_count;
    double step;             // s; 0 for an impact
    Vec3 fall;               // the velocity that gravity adds in the step
    double tolerance;        // a solve stops once no push changes a speed by more than this, m/s
    double balancing_sweeps; // what balancing may cost; see balance.h
    bool cold;               // there are no forces to start from
    bool is_trial;           // it gives up, with no results but forces, if TRIAL_SWEEPS do not do
    int most_sweeps;
    double worst_allowed; // with changes above this, it goes on into overtime, m/s
} ImpulseProblem;

enum { OVERTIME_SWEEPS = 500, TRIAL_SWEEPS = 8 };

// Memory that solves reuse.
typedef struct Workshop Workshop;

Workshop *workshop_create(void);
void workshop_destroy(Workshop *workshop);

// Whether a problem with so many bodies is shared among the machine's threads.
bool impulses_are_shared(size_t bodies);

// Returns whether it met the tolerance, the rebound aside.
bool impulses_solve(const ImpulseProblem *problem, Workshop *workshop, Cpu cpu);

static inline ImpulseBody impulse_body(const RigidBody *body, Quat orientation, Twist start) {
    return (ImpulseBody){body->inverse_mass, rigid_body_inverse_inertia(body, orientation),
                         rigid_body_is_isotropic(body), start};
}

static inline uint8_t link_kind(const RigidBody *a, const RigidBody *b, const Contact *contact) {
    bool corners = has_corners(a) || has_corners(b);
    bool twists = contact->grip.rolling > 0 || contact->grip.spinning > 0;
    return (uint8_t)((contact->count - 1) * LINK_ONE_MORE_POINT + corners * LINK_CORNERS +
                     twists * LINK_TWISTS);
}

// The velocity of the second body's point relative to the first's.
static inline Vec3 point_velocity(const ContactPoint *point, Twist a, Twist b) {
    return vec3_sub(motion_at(b, point->arm_b), motion_at(a, point->arm_a));
}
