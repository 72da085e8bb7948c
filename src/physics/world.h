// What every solver works on: the bodies, which of them are near each other, and the tick's record.
#pragma once

#include "core/base/cpu.h"
#include "physics/collide/broad_phase.h"
#include "physics/events.h"
#include "physics/rigid_body.h"

// As a share of the thinner body's half thickness: gaps smaller than this count as contact.
#define SLOP 1e-4

// An overlap of fewer slops than this is only contact: positions are often typed to three digits.
#define OVERLAP_SLOPS 100

typedef struct {
    const Scene *scene;
    const Model *model;
    const Physics *physics;
    Cpu cpu;
    double gravity;          // its magnitude
    ARRAY(RigidBody) bodies; // the cast's, by id, then the walls of the bounds
    Indices moving;          // those that are neither fixed nor absent; it may grow between ticks
    BroadPhase broad;
    size_t pairs_at_rebuild;
    ARRAY(Indices) strays; // bodies that have left their reaches
    struct {
        size_t count;
        double speeds;
    } deflections;               // since the pairs were last brought up to date
    double scattering_speed;     // what a blow may give a body, m/s; 0 if blows are rare
    double admitted_at;          // when a body last tried to enter, s
    bool has_rules;              // so bodies may be resized between ticks
    double tick_start, tick_end; // s
    Record record;
    // Solves that fell short of the solver's stated tolerance.
    struct {
        size_t count;
        double first_time, worst_speed; // s, m/s
    } unsolved;
    // The first joint that the rest of the scene has pulled apart, which ends the run.
    struct {
        const Joint *joint;
        double time;
    } torn;
    const RigidBody *_Atomic too_large; // the first that has not fitted in the bounds, or NULL
} World;

// How two materials meet.
typedef struct {
    double friction, restitution;
    double rolling, spinning; // the most resisting torque for each newton of normal force, m
} Grip;

// It borrows the scene. `start` has every body of the cast.
World world_create(const Scene *scene, const Model *model, const Frame *start, Cpu cpu);
void world_free(World *world);

static inline double pair_slop(const RigidBody *a, const RigidBody *b) {
    return SLOP * scalar_min(a->thickness, b->thickness);
}

static inline bool both_move(const RigidBody *a, const RigidBody *b) {
    return !rigid_body_is_fixed(a) && !rigid_body_is_fixed(b);
}

// For loops over `moving`, whose bodies may be far more than the caches hold.
static inline void world_prefetch_ahead(const World *world, size_t place) {
    enum { BODIES_AHEAD = 12 };
    if (place + BODIES_AHEAD < world->moving.count) {
        const RigidBody *body = &world->bodies.items[world->moving.items[place + BODIES_AHEAD]];
        prefetch_range(body, body + 1);
    }
}

// Whether both are present, and the scene lets them meet.
static inline bool world_pair_collides(const World *world, const Pair *pair) {
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    return !a->absent && !b->absent && (world->physics->collisions || !both_move(a, b));
}

// No step is shorter, so that a tick ends in bounded time whatever the speeds are, s.
static inline double world_shortest_step(const World *world) {
    enum { MAX_STEPS_IN_A_TICK = 100000 };
    return (world->tick_end - world->tick_start) / MAX_STEPS_IN_A_TICK;
}

// How many equal steps, none longer than `limit`, make up the time that is left.
static inline double count_steps(double left, double limit) {
    return scalar_max(ceil(left / limit - 1e-9), 1);
}

// Whether it is one of the six walls of the bounds.
bool is_wall(const RigidBody *body);

Grip pair_grip(const RigidBody *a, const RigidBody *b);

// The same where the two show these materials, as the parts of compounds do.
Grip materials_grip(const RigidBody *a, const Material *first, const RigidBody *b,
                    const Material *second);

// For world_create.
void world_find_first_pairs(World *world);

// Brings the pairs up to date for the coming `duration` seconds. It may renumber them.
void world_find_pairs(World *world, double duration);

// The same for one body whose course has changed. Pairs keep their numbers.
void world_follow(World *world, uint32_t id, Pose pose, Twist motion, double duration);

// The distance between a pair's bodies, or a lower bound on it; negative if they overlap.
double world_separation(const World *world, const Pair *pair);

// Between ticks, lets an absent body in with the pose and motion that it has, unless it would
// overlap another. Returns whether it entered.
bool world_admit(World *world, uint32_t id);

// Records a change of a body's motion at `bounce.time`, if it would show between keyframes.
void world_note_bounce(World *world, Bounce bounce);

// Records a blow between bodies that were not in contact, unless it is only their settling.
// It also counts as a hit for the scene's rules. `a` and `b` are a pair's.
void world_note_impact(World *world, Impact impact);

// Records that a solve left a speed wrong by so much, m/s. The run will end with a warning.
void world_note_unsolved(World *world, double time, double speed);

void world_note_torn(World *world, const Joint *joint, double time);

// Puts back a body that has been squeezed, or was placed, beyond a wall of the bounds. Threads may
// do so for different bodies at once.
void world_confine(World *world, RigidBody *body);

// Moves a body that has just grown out of the fixed bodies round it.
void world_make_room(World *world, uint32_t id);
