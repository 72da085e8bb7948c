// What the stages of the `repulsion` and `shock` solvers share. docs/physics.md has the method.
#pragma once

#include "physics/solvers/level_set/interference.h"
#include "physics/world.h"

// In Pair.flags: the two have met and not yet parted, so a further blow is no new impact.
enum { PAIR_HAS_MET = 1 };

// The flags' other bits hold the number of its PairLoad.
enum { PAIR_LOAD_SHIFT = 1 };

// A body as impulses see it. A fixed or frozen one has no inverse mass or inertia.
typedef struct {
    Twist motion;
    double inverse_mass;
    Mat3 inverse_inertia; // world axes
    uint64_t pushed_at;   // by the solver's clock
    bool struck;          // in this step
} Mover;

static inline void mover_set_mass(Mover *mover, const RigidBody *body) {
    mover->inverse_mass = body->inverse_mass;
    mover->inverse_inertia = rigid_body_inverse_inertia(body, body->collider.pose.orientation);
}

// A sample that is inside the other body, or could be by the end of the step.
typedef struct {
    Sample sample;
    Vec3 turn_a, turn_b;           // each body's change of spin for a unit impulse along the normal
    double normal_mass, slip_mass; // kg
    // The impulses on b so far in this step, N s.
    double repulsion, support;
    Vec3 friction;
} TouchPoint;

// A pair that has such points.
typedef struct {
    uint32_t pair;
    Mover *a, *b;
    size_t first, count; // among the solver's points
    Grip grip;
    Vec3 resistance;     // the angular impulse on b against rolling and spinning, N m s
    double carried;      // the normal impulse that its contact iterations began from, N s
    uint64_t visited_at; // by the solver's clock
    int strikes;         // in this step
} Touch;

// A touch that is due to collide.
typedef struct {
    double time; // from the start of the step, s
    uint32_t touch;
} Arrival;

// The force on b at a sample, N, kept for the next step.
typedef struct {
    uint32_t feature;
    Vec3 force;
} PointLoad;

typedef struct {
    uint32_t a, b;
    size_t first, count; // among the PointLoads
    double support;      // the normal impulse that they sum to, N s
    double share;        // how much of them the next step begins from
} PairLoad;

typedef struct {
    bool asleep;
    uint32_t island;         // a body of its island; kept while it sleeps
    Pose anchor;             // where it has stayed since `still_since`
    double still_since;      // s
    bool anchored;           // false until it has an anchor
    bool restless, grounded; // of a whole island
} Sleeper;

// A body in the graph of what rests on what.
typedef struct {
    uint32_t level;   // 1 more than the highest body under it; 0 if no chain reaches a fixed one
    uint32_t waiting; // for how many bodies under it to get their levels
    uint32_t first_rider; // the head of its list of Riders
    bool placed;
} Tier;

typedef struct {
    uint32_t upper, next;
} Rider;

typedef struct {
    Tier *tiers; // by body
    ARRAY(Rider) riders;
    Indices placed;
    Indices level_ends, touches; // the touches, level by level
} ContactGraph;

typedef struct {
    World *world;
    bool shock;
    // Set once, from the scene.
    double longest_step; // s
    double travel;       // how far bodies may close in a step, in their half thicknesses
    int sweeps;          // the most contact iterations

    double step_start, step; // s
    uint64_t clock;          // counts visits to touches
    Mover *movers;           // by body
    Sleeper *sleepers;       // by body
    double *overloads;       // by body: how long its excess load would last at the most allowed, s
    ARRAY(double) separations; // by pair, m; infinite for one that is ignored
    ARRAY(Touch) touches;      // those with a fixed body come last
    ARRAY(TouchPoint) points;
    Indices every_touch; // their numbers
    ARRAY(Arrival) arrivals;
    // Only for shock propagation.
    ContactGraph graph;
    ARRAY(PairLoad) loads; // one for each touch of the last step
    ARRAY(PointLoad) point_loads;
    double energy_gain; // what it has lately added, J
} LevelSet;

// steps.c

void level_set_choose_scales(LevelSet *solver);

// Sets the step, the pairs and their separations. Returns whether it uses all the time `left`.
bool level_set_plan_step(LevelSet *solver, double left);

// Of any body's centre, m/s.
double fastest_speed(const World *world);

// A bound on how fast the gap between two bodies can shrink, m/s.
double closing_speed_bound(const RigidBody *a, const RigidBody *b);

// How far two bodies that touch may move against each other in a step, m.
double room_to_move(const LevelSet *solver, const RigidBody *a, const RigidBody *b);

// Contact iterations can leave an approach this slow, which is therefore no collision, m/s.
static inline double leftover_speed(const LevelSet *solver) {
    return 2 * solver->world->gravity * solver->longest_step;
}

// Bodies within this distance are watched even if they are still, m.
static inline double watch_distance(const RigidBody *a, const RigidBody *b) {
    return OVERLAP_SLOPS * pair_slop(a, b);
}

// touches.c

void touches_gather(LevelSet *solver);

// Records an impact, unless the two had met already.
void touches_note_meeting(LevelSet *solver, const Touch *touch, const Sample *sample, double speed,
                          double impulse);

// The stages.

void level_set_resolve_collisions(LevelSet *solver);
void level_set_resolve_contacts(LevelSet *solver);
void level_set_propagate_shock(LevelSet *solver);
void level_set_repel(LevelSet *solver);

// One contact iteration on one touch. Returns the change of speed that it makes, m/s.
double touch_hold(LevelSet *solver, Touch *touch);

// loads.c

// Before the contact iterations, after them, and after shock propagation.
void loads_apply(LevelSet *solver);
void loads_note(LevelSet *solver);
void loads_limit(LevelSet *solver);
void loads_forget(void *state, Pair *pair);

// shortfalls.c

// After the repulsion.
void shortfalls_check_overlaps(LevelSet *solver);
void shortfalls_check_loads(LevelSet *solver);

// After shock propagation, given movers_kinetic_energy from before it.
void shortfalls_check_shock(LevelSet *solver, double energy_before);
double movers_kinetic_energy(const LevelSet *solver);

// sleep.c

// Whether it moves in this step.
static inline bool is_active(const LevelSet *solver, uint32_t body) {
    const RigidBody *rigid = &solver->world->bodies.items[body];
    return !rigid_body_is_fixed(rigid) && !rigid->absent && !solver->sleepers[body].asleep;
}

// Wakes a sleeping body and all that fell asleep with it.
void level_set_wake(LevelSet *solver, uint32_t body);

// At the end of a tick, freezes the islands that have stayed still.
void level_set_settle(LevelSet *solver);
