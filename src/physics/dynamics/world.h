// The physics world that every solver works on: the bodies, the broad phase and the tick's events.
#pragma once

#include "core/base/cpu.h"
#include "physics/collide/broad_phase.h"
#include "physics/dynamics/event_log.h"
#include "physics/dynamics/rigid_body.h"

// Linear slop, as a fraction of the pair's smaller `min_extent`: smaller gaps count as contact.
#define SLOP 1e-4

// An overlap of fewer slops than this is only contact: positions are often typed to three digits.
#define OVERLAP_SLOPS 100

enum { BOUNDS_WALLS = 6 };

// A contradiction in the scene, which ends the run.
typedef struct {
    enum {
        FAILURE_NONE,
        FAILURE_JOINT, // the rest of the scene has pulled it apart
        FAILURE_MOTOR, // one with no limit cannot keep its speed
        FAILURE_CRUSH, // by the joint's motor or, if there is no joint, by the driven body
    } kind;
    const Joint *joint;
    uint32_t driven, body; // the latter is the one crushed
    double time;           // s
} Failure;

typedef struct {
    const Scene *scene;
    Model *model; // it gains pieces as bodies break
    const Physics *physics;
    Cpu cpu;
    double gravity;          // its magnitude
    ARRAY(RigidBody) bodies; // the model's, by id, any spare ones, and the walls of the bounds
    Indices moving;          // those that are neither fixed nor absent
    BroadPhase broad_phase;
    size_t pairs_at_rebuild;
    ARRAY(Indices) escaped; // by task: bodies that have left their fat AABBs
    struct {
        size_t count;
        double speed_sum;
    } deflections;               // since the pairs were last updated
    double scattering_speed;     // what an impact may give a body, m/s; 0 if impacts are rare
    double last_spawn_time;      // when a body last tried to spawn, s
    bool has_rules;              // so bodies may be resized between ticks
    double tick_start, tick_end; // s
    EventLog events;
    // Solves that missed the solver's stated tolerance.
    struct {
        size_t count;
        double first_time, max_residual; // s, m/s
    } unconverged;
    Failure failure;                    // the first
    const RigidBody *_Atomic too_large; // the first that has not fitted in the bounds, or NULL
} World;

// The mixed material of a contact.
typedef struct {
    double friction, restitution;
    double rolling, spinning; // maximum resisting torque per newton of normal force, m
} ContactMaterial;

// It borrows the scene. `start` has every body of the model.
World world_create(const Scene *scene, Model *model, const Frame *start, Cpu cpu);
void world_free(World *world);

static inline double pair_slop(const RigidBody *a, const RigidBody *b) {
    return SLOP * scalar_min(a->min_extent, b->min_extent);
}

static inline bool pair_both_move(const RigidBody *a, const RigidBody *b) {
    return !rigid_body_is_fixed(a) && !rigid_body_is_fixed(b);
}

// Collision filter: whether both are present, and the scene lets them collide.
static inline bool world_pair_collides(const World *world, const Pair *pair) {
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    return !a->absent && !b->absent && (world->physics->collisions || !pair_both_move(a, b));
}

// No step is shorter, so that a tick ends in bounded time whatever the speeds are, s.
static inline double world_min_step(const World *world) {
    enum { MAX_STEPS_PER_TICK = 100000 };
    return (world->tick_end - world->tick_start) / MAX_STEPS_PER_TICK;
}

// How many equal steps, none longer than `limit`, make up the remaining time.
static inline double count_steps(double remaining, double limit) {
    return scalar_max(ceil(remaining / limit - 1e-9), 1);
}

// Whether it is one of the six walls of the bounds.
bool rigid_body_is_wall(const RigidBody *body);

ContactMaterial pair_material(const RigidBody *a, const RigidBody *b);

// The same with these materials in place of the bodies' own, as for the parts of compounds.
ContactMaterial mix_materials(const RigidBody *a, const Material *first, const RigidBody *b,
                              const Material *second);

// For world_create.
void world_init_pairs(World *world);

// Updates the broad phase for these bodies' next `duration` seconds, or their own `sweep_time`. It
// may renumber the pairs.
void world_update_proxies(World *world, const Indices *ids, double duration);

static inline void world_update_pairs(World *world, double duration) {
    world_update_proxies(world, &world->moving, duration);
}

// The same for one body whose velocity has changed. Pairs keep their indices.
void world_move_proxy(World *world, uint32_t id, double duration);

// The distance between a pair's bodies, or a lower bound on it; negative if they overlap.
double world_separation(const World *world, const Pair *pair);

// Between ticks, adds an absent body with the pose and velocity that it has, unless it would
// overlap another. Returns whether it spawned.
bool world_try_spawn(World *world, uint32_t id);

static inline size_t world_first_wall(const World *world) {
    return world->bodies.count - (world->physics->bounds ? BOUNDS_WALLS : 0);
}

// Adds absent bodies for pieces to take, which renumbers the walls and the pairs.
void world_insert_bodies(World *world, size_t count);

// Makes one of those the model's body of the same id.
void world_add_piece(World *world, uint32_t id, Pose pose, Twist motion);

// Makes it absent. The caller takes it out of `moving`.
void world_remove_body(World *world, uint32_t id);

// Records a change of a body's velocity at `bounce.time`, if it would show between keyframes.
void world_record_bounce(World *world, Bounce bounce);

// Records an impact between bodies that were not in contact, unless it is only their settling. It
// also counts as a hit for the scene's rules. `a` and `b` are a pair's.
void world_record_impact(World *world, Impact impact);

// Records that a solve left this velocity residual, m/s. The run will end with a warning.
void world_record_unconverged(World *world, double time, double speed);

void world_record_failure(World *world, Failure failure);

// Moves back a body that has been squeezed, or was placed, beyond a wall of the bounds. Threads may
// do so for different bodies at once.
void world_clamp_to_bounds(World *world, RigidBody *body);

// Moves a body that has just grown out of the fixed bodies round it.
void world_depenetrate(World *world, uint32_t id);
