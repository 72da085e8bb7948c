// The `simultaneous` solver's state. It solves all of an island's contacts as one complementarity
// problem, impacts included.
//
// In each step, bodies that could touch form islands, and each is advanced on its own. A small one
// substeps to each time of impact; a large one takes its impacts at the end of the step.
#pragma once

#include "physics/constraint/island_solver.h"
#include "physics/dynamics/world.h"

#define NO_CONTACT UINT32_MAX

// The furthest that bodies which could touch move toward each other in a step, in their sizes.
#define MAX_TRAVEL 0.15

// A substep has two problems: for the mean velocity that moves the bodies, and for the velocity
// that they end with.
typedef enum { SUBSTEP_MEAN, SUBSTEP_END, SUBSTEP_SOLVES } SubstepSolve;

typedef struct {
    Vec3 force, resistance; // of the point's row, and of its angular row; N
} CachedForce;

typedef struct {
    Vec3 position;
    Vec3 anchor; // in the smaller body's frame, to match it in the next step
    double gap;
    CachedForce cached[SUBSTEP_SOLVES]; // the last found, which warm start the next solves
    bool persistent;                    // it rests or slides, so it has no restitution
} SimultaneousPoint;

// Two bodies that could touch in this step.
typedef struct {
    uint32_t a, b;
    uint32_t next;         // the next contact with the same a
    uint32_t first, count; // its points
    Vec3 normal;
    double slop, margin; // m; points with wider gaps than the margin are left out
    ContactMaterial material;
    bool touching; // they have not separated since they last touched, so an impact is no new hit
} SimultaneousContact;

typedef struct {
    ARRAY(SimultaneousContact) contacts;
    ARRAY(SimultaneousPoint) points;
    Indices heads; // by body: its first contact as a
} ContactTable;

typedef struct {
    Vec3 acceleration; // as last seen, for predicting impacts
    double sleep_time; // s
    uint32_t slot;     // its index in the problem; 0 outside the current island
    bool asleep;       // always, if it is fixed
    bool supported;    // a persistent contact bears on it
    bool in_island;    // in this step
} SimultaneousBody;

typedef struct {
    double separation, speed; // a lower bound on the distance, and an upper one on the approach
} PairBounds;

// What a point's row of the problem stands for.
typedef struct {
    SimultaneousContact *contact;
    SimultaneousPoint *point;
    uint32_t row;
    double speed;             // of separation before the solve; negative if they approach
    double restitution_speed; // the minimum separation speed that restitution asks for
} RowSource;

typedef struct {
    World *world;
    SimultaneousBody *sims;        // by id
    ARRAY(PairBounds) pair_bounds; // by pair
    ContactTable current, previous;
    double step, step_limit; // s; the limit is before the tick is divided evenly
    double max_approach;     // of the pairs that could touch in this step, m/s
    // The current island. Its contacts are the last of `current`.
    Indices island;
    size_t first_contact;
    double time;
    ConstraintProblem problem;
    ARRAY(RowSource) sources;
    IslandSolver island_solver;
} Simultaneous;

#define FOR_EACH_CONTACT(contact, solver)                                                          \
    for (SimultaneousContact * (contact) =                                                         \
             (solver)->current.contacts.items + (solver)->first_contact;                           \
         (contact) < (solver)->current.contacts.items + (solver)->current.contacts.count;          \
         (contact)++)

#define FOR_EACH_POINT(point, solver, contact)                                                     \
    for (SimultaneousPoint * (point) = (solver)->current.points.items + (contact)->first;          \
         (point) < (solver)->current.points.items + (contact)->first + (contact)->count;           \
         (point)++)

static inline RigidBody *body_at(const Simultaneous *solver, uint32_t id) {
    return &solver->world->bodies.items[id];
}

// The size of the smaller of those that move.
static inline double moving_size(const RigidBody *a, const RigidBody *b) {
    return scalar_min(rigid_body_is_fixed(a) ? INFINITY : a->size,
                      rigid_body_is_fixed(b) ? INFINITY : b->size);
}

// timestep.c

// Chooses the next step, and finds its pairs. Returns whether it uses all the remaining time.
bool simultaneous_choose_step(Simultaneous *solver, double remaining);

// contacts.c

// Starts a step with no contacts, keeping the last step's for warm starting.
void contacts_begin_step(Simultaneous *solver);

// Builds the island of an awake body, and its contacts. Sleeping bodies in it are woken.
void contacts_build_island(Simultaneous *solver, uint32_t seed);

// Regenerates the island's points, after it has moved.
void contacts_update(Simultaneous *solver);

// How fast a point separates, m/s.
double contact_normal_speed(const Simultaneous *solver, const SimultaneousContact *contact,
                            const SimultaneousPoint *point);

// The speed below which a point is at rest, m/s.
double contact_resting_speed(const Simultaneous *solver, const SimultaneousContact *contact);

// assembly.c

// Starts the island's problem, with no rows. Left alone, its bodies would fall for `fall_time`.
void assembly_begin(Simultaneous *solver, double fall_time);

// Adds a point's rows, with `warm_start` acting for `duration` as their first impulses.
RowSource *assembly_add(Simultaneous *solver, SimultaneousContact *contact,
                        SimultaneousPoint *point, CachedForce warm_start, double duration);

// Returns 0, or the residual if it is beyond the tolerance.
double assembly_solve(Simultaneous *solver, bool fine);

// Records a solve that did not converge.
void assembly_report(Simultaneous *solver, double residual);

// A point's force in the solution, if that acted for `duration`.
CachedForce assembly_force(const Simultaneous *solver, const RowSource *source, double duration);

// impacts.c

// The island's next time of impact, from now, which may be infinite.
double impacts_next_time(const Simultaneous *solver);

// Resolves the impacts that are due now, if there are any, and returns whether there were.
bool impacts_resolve_due(Simultaneous *solver);

// Solves the assembled problem with restitution, and records its impacts. Returns whether it had
// any.
bool impacts_solve(Simultaneous *solver);

// substeps.c

// Takes the current island through the step.
void substeps_advance_island(Simultaneous *solver);
