// The `simultaneous` solver's state, shared by its files. docs/physics.md describes the method.
//
// In each step, bodies that could meet form groups, and each group is advanced on its own. A small
// one stops at the moment of each impact; a large one takes its impacts at the end of the step.
#pragma once

#include "physics/constraint/islands.h"
#include "physics/world.h"

#define NO_LINK UINT32_MAX

// The most that bodies which could meet move toward each other in a step, in their sizes.
#define MAX_TRAVEL 0.15

// A span of time has two problems: for the mean velocity that moves the bodies, and for the
// velocity that they end with.
typedef enum { STAGE_MOVE, STAGE_END, STAGE_COUNT } Stage;

typedef struct {
    Vec3 force, resistance; // of the point's row, and of the one that turns; N
} Load;

typedef struct {
    Vec3 position;
    Vec3 anchor; // the position in the smaller body's axes, by which it is known again
    double gap;
    Load loads[STAGE_COUNT]; // the last found, from which the next solves start
    bool lasting;            // it rests or slides, so it does not rebound
} Touch;

// Two bodies that could meet in this step.
typedef struct {
    uint32_t a, b;
    uint32_t next;         // the next link with the same a
    uint32_t first, count; // its touches
    Vec3 normal;
    double slop, margin; // m; points with wider gaps than the margin are left out
    Grip grip;
    bool met; // they have not parted since they last touched, so a blow is not a new hit
} Link;

typedef struct {
    ARRAY(Link) links;
    ARRAY(Touch) touches;
    Indices firsts; // by body: its first link as a
} LinkSet;

typedef struct {
    Vec3 acceleration; // as last seen, for foreseeing impacts
    double still_time; // s
    uint32_t place;    // its number in the problem; 0 outside the group in hand
    bool asleep;       // always, if it is fixed
    bool held;         // a lasting contact bears on it
    bool grouped;      // in this step
} Member;

typedef struct {
    double separation, speed; // bounds: the least distance, and the fastest approach
} Approach;

// What a point's row of the problem stands for.
typedef struct {
    Link *link;
    Touch *touch;
    uint32_t row;
    double speed;   // of parting before the solve; negative if they approach
    double rebound; // the least speed of parting that restitution asks for
} Source;

typedef struct {
    World *world;
    Member *members;            // by id
    ARRAY(Approach) approaches; // by pair
    LinkSet now, before;
    double step, step_limit; // s; the limit is before the tick is divided evenly
    double fastest_approach; // of the pairs that could meet in this step, m/s
    // The group in hand. Its links are the last of `now`.
    Indices group;
    size_t first_link;
    double time;
    Problem problem;
    ARRAY(Source) sources;
    Islands islands;
} Simultaneous;

#define FOR_EACH_LINK(link, solver)                                                                \
    for (Link * (link) = (solver)->now.links.items + (solver)->first_link;                         \
         (link) < (solver)->now.links.items + (solver)->now.links.count; (link)++)

#define FOR_EACH_TOUCH(touch, solver, link)                                                        \
    for (Touch * (touch) = (solver)->now.touches.items + (link)->first;                            \
         (touch) < (solver)->now.touches.items + (link)->first + (link)->count; (touch)++)

static inline RigidBody *body_of(const Simultaneous *solver, uint32_t id) {
    return &solver->world->bodies.items[id];
}

// The size of the smaller of those that move.
static inline double moving_size(const RigidBody *a, const RigidBody *b) {
    return scalar_min(rigid_body_is_fixed(a) ? INFINITY : a->size,
                      rigid_body_is_fixed(b) ? INFINITY : b->size);
}

// steps.c

// Chooses the next step, and finds its pairs. Returns whether it uses all the time that is left.
bool steps_plan(Simultaneous *solver, double left);

// links.c

// Starts a step with no links, keeping the last step's to inherit from.
void links_begin_step(Simultaneous *solver);

// Makes the group of an awake body, and its links. Sleeping bodies in it are woken.
void links_gather_group(Simultaneous *solver, uint32_t seed);

// Finds the group's touches again, after it has moved.
void links_refresh(Simultaneous *solver);

// How fast a touch opens, m/s.
double link_parting_speed(const Simultaneous *solver, const Link *link, const Touch *touch);

// The speed below which a touch is at rest, m/s.
double link_resting_speed(const Simultaneous *solver, const Link *link);

// assembly.c

// Starts the group's problem, with no rows. Left alone, its bodies would fall for `fall_time`.
void assembly_begin(Simultaneous *solver, double fall_time);

// Adds a touch's rows, with `guess` acting for `duration` as their first impulses.
Source *assembly_add(Simultaneous *solver, Link *link, Touch *touch, Load guess, double duration);

// Returns 0, or the residual if it is beyond the tolerance.
double assembly_solve(Simultaneous *solver, bool fine);

// Counts a solve that fell short, if it did.
void assembly_report(Simultaneous *solver, double shortfall);

// What a touch bore in the solution, if that acted for `duration`.
Load assembly_load(const Simultaneous *solver, const Source *source, double duration);

// blows.c

// The time until the group's next impact, which may be infinite.
double blows_next_time(const Simultaneous *solver);

// Resolves the impacts that are due now, if there are any, and returns whether there were.
bool blows_strike(Simultaneous *solver);

// Solves the assembled problem with restitution, and records its impacts. Returns whether it had
// any.
bool blows_solve(Simultaneous *solver);

// spans.c

// Takes the group in hand through the step.
void spans_advance_group(Simultaneous *solver);
