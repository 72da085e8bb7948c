// The sequential solver: its state, and the stages of a step.
//
// Two kinds of contact need two methods. Between free bodies, a hit is an instant: the solver finds
// its exact time and takes hits one pair at a time, earliest first (impacts.c). That gives the
// textbook results, Newton's cradle among them. Bodies that bear on each other would need endless
// such hits, so their contacts are gathered (contacts.c) and solved together over the step
// (islands.c). Each island is solved twice: once for the mean velocity that moves it, where gaps
// may close and overlaps are eased, and once for the velocity that it ends with. Only the second is
// kept, so easing an overlap adds no kinetic energy, and steady acceleration is integrated exactly.
//
// Loops over bodies and pairs run in pieces, on any threads. A piece writes only to its own items
// and its own Findings, which are then merged in order.
#pragma once

#include "physics/solvers/sequential/event_queue.h"
#include "physics/solvers/sequential/impulses.h"

// The most that bodies in lasting contact move past each other in a step, in their sizes.
#define STEP_TRAVEL 0.2

// A contact ends, so that the next one is a new hit, once the gap is this many slops.
#define RELEASE_SLOPS 10

enum { BODIES_PER_TASK = 1024, PAIRS_PER_TASK = 1024, MAX_BLOWS_AT_ONCE = 16 };

// Pair.flags
enum {
    PAIR_TOUCHING = 1 << 0,    // so a contact now is no new hit
    PAIR_LOADED = 1 << 1,      // it bore a force in the last step
    PAIR_HAS_POINTS = 1 << 2,  // its `contact` has
    PAIR_HELD = 1 << 3,        // this step: too slow to be an impact
    PAIR_OVERLAPPING = 1 << 4, // at the start of this step
    PAIR_GATHERED = 1 << 5,    // this step: `contact` is up to date
    PAIR_REBOUNDED = 1 << 6,   // and has not been seen apart since
    PAIR_MET = PAIR_TOUCHING | PAIR_REBOUNDED,
    PAIR_THIS_STEP = PAIR_HELD | PAIR_OVERLAPPING | PAIR_GATHERED,
};

// What loops over all pairs need to know of a body, in one cache line. Through a step it is taken
// to be at origin + velocity t + acceleration t^2 / 2.
typedef struct {
    Vec3 origin, velocity;
    double size;
    uint16_t version; // changes with its path, which outdates the impacts predicted for it
    bool asleep;      // or fixed
    bool crowded;     // it bears on a moving body, or had too many impacts: no more are predicted
    uint8_t pressed;  // above 0, this step's contacts may move it where no impact was predicted
    bool ball;        // a moving sphere
    bool falling;     // its acceleration is gravity's
    bool dead;        // it has no restitution
} Track;

// The rest of what the solver keeps for a body.
typedef struct {
    Vec3 acceleration;
    double still_time;
    float travel;    // the most that any point of a box moved in the last step, m
    float effort;    // its last island's
    uint32_t detour; // an index, or 0 if it has had no impact in this step
    bool slender;    // it is deep in a wall or a column, which long steps would let buckle
    bool moved;      // this step is done for it
} Mover;

// What this step's impacts have done to a body. Each changes its velocity as if from the start of
// the step, and `shift` keeps the path joined up.
typedef struct {
    Vec3 shift;
    Vec3 turn;        // likewise for rotation, rad
    Quat orientation; // at `time`
    double time;      // of the last one
    uint32_t strain;  // rises with each
} Detour;

typedef ARRAY(Link) Links;

// Sums over the moving bodies.
typedef struct {
    double sizes, speeds;
    double agitation; // each one's acceleration, up to gravity's; a slender one counts as falling
    size_t awake;
} Stock;

typedef struct {
    Forecasts forecasts;
    Links links;
    Indices unwanted; // pairs whose contacts may have ended
    Stock stock;
    double step, crowd_speed;
    bool lasting;
    char apart[CACHE_LINE];
} Findings;

typedef struct {
    World *world;
    Track *tracks; // by body
    Mover *movers; // likewise
    Bytes track_memory;
    ARRAY(Detour) detours; // the first is empty
    ARRAY(Findings) findings;
    size_t tracked; // how many of the world's moving bodies it knows
    Stock stock;

    double fall_time;        // sqrt(size / gravity) for the smallest body, s
    double step_start, step; // s
    double stride;           // how far bodies go in a step on average, in their sizes, at most
    double crowd_speed;      // the fastest relative motion in lasting contact, m/s
    uint64_t steps_taken;
    bool may_last; // some body can stay in contact with what it hits
    bool lasting;  // some pair has more to it than impacts

    Agenda agenda;
    Contact *blow_contacts[MAX_BLOWS_AT_ONCE];
    Workshop *workshop;

    Links links; // this step's contacts, between body ids
    Indices queue;
    struct Islands *islands;
} Sequential;

static inline RigidBody *body_at(const Sequential *solver, uint32_t index) {
    return &solver->world->bodies.items[index];
}

static inline Pair *pair_at(const Sequential *solver, size_t index) {
    return &solver->world->broad.pairs.items[index];
}

static inline const Detour *detour_of(const Sequential *solver, uint32_t index) {
    return &solver->detours.items[solver->movers[index].detour];
}

// At its last impact, or else at the start of the step.
static inline Quat latest_orientation(const Sequential *solver, uint32_t index) {
    return solver->movers[index].detour ? detour_of(solver, index)->orientation
                                        : body_at(solver, index)->collider.pose.orientation;
}

static inline bool pair_is_active(const Sequential *solver, const Pair *pair) {
    return !(solver->tracks[pair->a].asleep && solver->tracks[pair->b].asleep) &&
           (solver->world->physics->collisions ||
            !both_move(body_at(solver, pair->a), body_at(solver, pair->b)));
}

static inline bool pair_is_crowded(const Sequential *solver, const Pair *pair) {
    return solver->tracks[pair->a].crowded || solver->tracks[pair->b].crowded;
}

// No part of either surface moves toward the other faster than this, m/s.
static inline double closing_speed(const RigidBody *a, Twist of_a, const RigidBody *b, Twist of_b) {
    double speed = vec3_distance(of_a.velocity, of_b.velocity);
    if (a->lever > 0)
        speed += a->lever * vec3_length(of_a.spin);
    return b->lever > 0 ? speed + b->lever * vec3_length(of_b.spin) : speed;
}

// Relative speeds below this are rounding or the solver's tolerance, m/s.
static inline double noise_speed(const Sequential *solver, const Pair *pair, double slop) {
    double speeds = vec3_greatest(vec3_max(vec3_abs(solver->tracks[pair->a].velocity),
                                           vec3_abs(solver->tracks[pair->b].velocity)));
    return 1e-3 * solver->world->gravity * solver->step + 1e-10 * speeds +
           1e-8 * slop / solver->step;
}

// Notes whether a contact now would be a new hit, from the pair's separation at the start of a
// step. `resting` says that they touch and hardly move.
static inline void observe_touch(Pair *pair, const RigidBody *a, const RigidBody *b,
                                 double separation, bool resting) {
    if (separation > RELEASE_SLOPS * pair_slop(a, b))
        pair->flags &= ~(uint32_t)PAIR_MET;
    else if (resting || (separation < 0 && (a->grew || b->grew)))
        pair->flags |= PAIR_TOUCHING;
}

// Runs the task over so many items, each piece with its own findings. Returns how many those are.
size_t sequential_survey(Sequential *solver, size_t items, size_t items_a_piece, PieceTask *task);

// The stages, in order.

// Divides what is left of the tick evenly. Returns whether this step ends it.
bool step_plan(Sequential *solver, double left);
void impacts_resolve(Sequential *solver);
void contacts_gather(Sequential *solver);
void islands_solve(Sequential *solver);

void islands_destroy(struct Islands *islands);

// Ends the body's step. `mean` moves it, and `end` is its motion afterwards.
void sequential_move(const Sequential *solver, uint32_t index, Twist mean, Twist end);

// The body's motion after a share of the step, were gravity alone to act.
static inline Twist falling_motion(const Sequential *solver, Twist start, double share) {
    Vec3 gravity = solver->world->physics->gravity;
    return (Twist){vec3_add_scaled(start.velocity, gravity, share * solver->step), start.spin};
}
