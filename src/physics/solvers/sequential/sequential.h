// The `sequential` solver: event-driven impacts, and SIMD projected Gauss-Seidel (PGS, sequential
// impulses) for persistent contacts. Here are its state and the stages of a step.
//
// Between free bodies an impact is instantaneous: the solver finds each time of impact (TOI) and
// resolves one pair at a time, earliest first (impacts.c). That gives the textbook results,
// Newton's cradle among them. Bodies that rest on each other would need endless impacts, so their
// contacts are gathered (contacts.c) and solved together over the step (islands.c). Each island is
// solved twice: once for the mean velocity that moves it, where gaps may close and penetration is
// corrected, and once for the velocity that it ends with. Only the second is kept, as with split
// impulses, so position correction adds no kinetic energy, and constant acceleration is integrated
// exactly.
//
// Loops over bodies and pairs run as parallel tasks. A task writes only to its own items and its
// own TaskOutput, and those are then merged in order.
#pragma once

#include "physics/solvers/sequential/contact_solver.h"
#include "physics/solvers/sequential/event_queue.h"

// The furthest that bodies in persistent contact move past each other in a step, in their sizes.
#define MAX_STEP_TRAVEL 0.2

// A contact ends, so that the next one is a new hit, once the gap is this many slops.
#define RELEASE_SLOPS 10

enum { BODIES_PER_TASK = 1024, PAIRS_PER_TASK = 1024, MAX_SIMULTANEOUS_IMPACTS = 16 };

// Pair.flags
enum {
    PAIR_TOUCHING = 1 << 0,    // so a contact now is no new hit
    PAIR_LOADED = 1 << 1,      // it bore a force in the last step
    PAIR_HAS_POINTS = 1 << 2,  // its `contact` has points
    PAIR_RESTING = 1 << 3,     // this step: too slow to be an impact
    PAIR_OVERLAPPING = 1 << 4, // at the start of this step
    PAIR_UPDATED = 1 << 5,     // this step: `contact` is up to date
    PAIR_REBOUNDED = 1 << 6,   // and has not been seen apart since
    PAIR_HIT_FLAGS = PAIR_TOUCHING | PAIR_REBOUNDED,
    PAIR_STEP_FLAGS = PAIR_RESTING | PAIR_OVERLAPPING | PAIR_UPDATED,
};

// Hot data: what loops over all pairs need to know of a body, in one cache line. Through a step it
// is taken to be at origin + velocity t + acceleration t^2 / 2.
typedef struct {
    Vec3 origin, velocity;
    double size;
    uint16_t version;   // changes with its path, which invalidates its TOI events
    bool asleep;        // or fixed
    bool skips_toi;     // it rests on a moving body, or had too many impacts
    uint8_t push_depth; // above 0, this step's contacts may move it off its predicted path
    bool is_sphere;     // and not fixed
    bool in_free_fall;  // its acceleration is gravity's
    bool is_inelastic;  // it has no restitution
} BodyPath;

// Cold data: the rest of what the solver keeps for a body.
typedef struct {
    Vec3 acceleration;
    double sleep_time;
    float travel;          // the furthest that any point of a box moved in the last step, m
    float iteration_scale; // its last island's
    uint32_t offset;       // an index, or 0 if it has had no impact in this step
    bool slender;          // it is deep in a wall or a column, which long steps would let buckle
    bool integrated;       // in this step
} SequentialBody;

// What this step's impacts have done to a body. Each changes its velocity as if from the start of
// the step, and `translation` keeps the path continuous.
typedef struct {
    Vec3 translation;
    Vec3 rotation;        // likewise, rad
    Quat orientation;     // at `time`
    double time;          // of the last one
    uint32_t impact_cost; // rises with each
} PathOffset;

typedef ARRAY(ContactConstraint) ContactConstraints;

// Sums over the moving bodies.
typedef struct {
    double size_sum, speed_sum;
    double acceleration_sum; // each up to gravity; a slender body counts as in free fall
    size_t awake;
} StepStats;

typedef struct {
    ToiEvents events;
    ContactConstraints constraints;
    Indices stale_pairs; // pairs whose contacts may have ended
    StepStats stats;
    double step, contact_speed;
    bool has_persistent;
    char padding[CACHE_LINE];
} TaskOutput;

typedef struct {
    World *world;
    BodyPath *paths;      // by body
    SequentialBody *sims; // likewise
    Bytes path_memory;
    ARRAY(PathOffset) offsets; // the first is empty
    ARRAY(TaskOutput) outputs;
    size_t moving_count; // how many of the world's moving bodies it has seen
    StepStats stats;

    double fall_time;        // sqrt(size / gravity) for the smallest body, s
    double step_start, step; // s
    double stride;           // how far bodies go in a step on average, in their sizes, at most
    double contact_speed;    // the fastest relative motion in persistent contact, m/s
    uint64_t steps_taken;
    bool may_persist;    // some body can stay in contact with what it hits
    bool has_persistent; // some pair has more to it than impacts

    EventQueue events;
    Contact *impact_contacts[MAX_SIMULTANEOUS_IMPACTS];
    ContactWorkspace *workspace;

    ContactConstraints constraints; // this step's contacts, between body ids
    Indices wake_queue;
    struct IslandSet *islands;
} Sequential;

static inline RigidBody *body_at(const Sequential *solver, uint32_t index) {
    return &solver->world->bodies.items[index];
}

static inline Pair *pair_at(const Sequential *solver, size_t index) {
    return &solver->world->broad_phase.pairs.items[index];
}

static inline const PathOffset *path_offset(const Sequential *solver, uint32_t index) {
    return &solver->offsets.items[solver->sims[index].offset];
}

// At its last impact, or else at the start of the step.
static inline Quat latest_orientation(const Sequential *solver, uint32_t index) {
    return solver->sims[index].offset ? path_offset(solver, index)->orientation
                                      : body_at(solver, index)->collider.pose.orientation;
}

static inline bool pair_is_active(const Sequential *solver, const Pair *pair) {
    return !(solver->paths[pair->a].asleep && solver->paths[pair->b].asleep) &&
           (solver->world->physics->collisions ||
            !pair_both_move(body_at(solver, pair->a), body_at(solver, pair->b)));
}

static inline bool pair_skips_toi(const Sequential *solver, const Pair *pair) {
    return solver->paths[pair->a].skips_toi || solver->paths[pair->b].skips_toi;
}

// An upper bound on the approach speed of any points of the two surfaces, m/s.
static inline double closing_speed(const RigidBody *a, Twist motion_a, const RigidBody *b,
                                   Twist motion_b) {
    double speed = vec3_distance(motion_a.velocity, motion_b.velocity);
    if (a->sweep_radius > 0)
        speed += a->sweep_radius * vec3_length(motion_a.spin);
    return b->sweep_radius > 0 ? speed + b->sweep_radius * vec3_length(motion_b.spin) : speed;
}

// Relative speeds below this are rounding or the solver's tolerance, m/s.
static inline double noise_speed(const Sequential *solver, const Pair *pair, double slop) {
    double speeds = vec3_max_component(vec3_max(vec3_abs(solver->paths[pair->a].velocity),
                                                vec3_abs(solver->paths[pair->b].velocity)));
    return 1e-3 * solver->world->gravity * solver->step + 1e-10 * speeds +
           1e-8 * slop / solver->step;
}

// Updates whether a contact now would be a new hit, from the pair's separation at the start of a
// step. `resting` says that they touch and hardly move.
static inline void update_touching(Pair *pair, const RigidBody *a, const RigidBody *b,
                                   double separation, bool resting) {
    if (separation > RELEASE_SLOPS * pair_slop(a, b))
        pair->flags &= ~(uint32_t)PAIR_HIT_FLAGS;
    else if (resting || (separation < 0 && (a->grew || b->grew)))
        pair->flags |= PAIR_TOUCHING;
}

// A parallel loop in which each task has its own TaskOutput. Returns the number of tasks.
static inline size_t sequential_parallel_for(Sequential *solver, size_t items,
                                             size_t items_per_task, PoolRangeTask *task) {
    size_t tasks = pool_range_count(items, items_per_task);
    ARRAY_EXTEND(solver->outputs, tasks);
    pool_run_ranges(solver->world->cpu.pool, items, items_per_task, task, solver);
    return tasks;
}

// The stages, in order.

// Divides the rest of the tick evenly. Returns whether this step ends it.
bool sequential_choose_step(Sequential *solver, double remaining);
void impacts_resolve(Sequential *solver);
void contacts_gather(Sequential *solver);
void islands_solve(Sequential *solver);

void islands_destroy(struct IslandSet *islands);

// The body's velocity after a fraction of the step, under gravity alone.
static inline Twist free_fall_motion(const Sequential *solver, Twist start, double fraction) {
    Vec3 gravity = solver->world->physics->gravity;
    return (Twist){vec3_add_scaled(start.velocity, gravity, fraction * solver->step), start.spin};
}
