// The physics engine: its state, and the stages that take it through time.
//
// It is event driven. A body that touches nothing flies free, along its parabola. Bodies that touch
// or are joined form an island, which takes steps of its own length (island.h). Either way a body
// has a known path for a while, and pairs that are not in contact are watched for their time of
// impact (TOI). Events come earliest first: the end of an island's step, or an impact, which cuts
// the steps of the islands that it involves. Only the bodies concerned are then brought up to date
// and given new paths, so nothing depends on a far-off body.
//
// A heap has far too many impacts to stop at each. Such an island is busy: it has speculative
// contacts with all that it could reach in a step, and its solves take in the impacts.
//
// Times count from the start of the span, which is a tick or a part of one. Loops run as parallel
// tasks. Each writes only to its own items and its own TaskOutput, and those are merged in order.
#pragma once

#include "physics/collide/narrow_phase.h"
#include "physics/dynamics/world.h"
#include "physics/engine/event_queue.h"
#include "physics/soft/surface.h"

// A contact ends, so that the next one is a new hit, once the gap is this many slops.
#define RELEASE_SLOPS 10

// Times that differ by less are the same, s.
#define TIME_ROUNDING 1e-12

// Pair.flags
enum {
    PAIR_TOUCHING = 1 << 0,  // so a contact now is no new hit
    PAIR_REBOUNDED = 1 << 1, // and has not been seen apart since
    PAIR_ARRIVED = 1 << 2,   // its event found no impact, so it is a persistent contact
    PAIR_WATCHED = 1 << 3,   // gathering has left some of its contact's points to a TOI
    PAIR_INCLUDED = 1 << 4,  // in the impact that is being solved
    PAIR_HIT_FLAGS = PAIR_TOUCHING | PAIR_REBOUNDED,
};

typedef enum {
    BODY_STATIC, // fixed, yet to spawn, or broken
    BODY_DRIVEN,
    BODY_ASLEEP,
    BODY_FREE,
    BODY_STEPPING, // in an island whose step has yet to end
    BODY_READY,    // up to date, and waiting for an island or for free flight
} BodyStatus;

// Hot data: what loops over all pairs need to know of a body, in one cache line.
typedef struct {
    Vec3 origin, velocity; // of a free sphere, taken back along its parabola to time 0
    double size;
    uint32_t stamp;   // the engine's, when it was last given a path
    uint16_t version; // changes with its path, which invalidates its events
    uint8_t status;
    bool is_free_sphere : 1, is_busy : 1, is_soft : 1;
} BodyPath;

// Bounds on a body's motion, which spare most pairs a look at its RigidBody. A Pair's `clearance`
// is the sum of its bodies' odometers at which they could touch.
typedef struct {
    double
        odometer; // how far any of its surface has moved, m; it has gaps before the stamp `since`
    uint32_t since;
    uint32_t round;    // of gathering, in which its pairs were last visited
    float speed, spin; // of its surface, m/s; rad/s
    float moved;       // in its last step, m
    float reach;       // how far it could move in its next, m
} MotionBounds;

// A fixed body that moves, or whose surface does.
typedef struct {
    const Drive *drive; // NULL for a conveyor that stays put
    Pose start;
    Vec3 surface_velocity;
    double max_acceleration, max_step; // of its centre, m/s^2; s
} Kinematic;

// When something was last jammed without a break, from the start of the run, s.
typedef struct {
    double start, end;
} Jam;

// Cold data: the rest of what the engine keeps for a body.
typedef struct {
    double time;        // at which its RigidBody's state holds
    Twist acceleration; // along its path; between steps, in the last one
    double busy_level;  // a decaying count of impacts, weighted by their cost; from 1 it is busy
    double impact_time; // of its last, from the start of the run
    double base_step;   // what its size and gravity call for, s

    struct Island *island; // while it is stepping
    uint32_t slot;         // its index in the list or the island that is being worked on
    double last_step;      // what its last island called for, s; 0 if it had none
    double speed_margin;   // how much faster than its velocity says any part of it may go, m/s
    float island_speed;    // its last island's `max_speed`
    Float3 displacement;   // in its last step, m
    float swing;           // how far rotation then moved its surface, m
    double sleep_time;
    float tension_squared; // of the frequency of the swing that its joints' tension gives it, 1/s^2
    float effort;          // its last island's
    uint8_t newton_wait;   // its last island's
    float support;         // the force of its contacts in its last step, N
    float unrest;          // its acceleration as a fraction of gravity, at most 1

    uint32_t first_joint; // in Engine.joints_by_body; they end at the next body's
    uint32_t breakable;   // in Engine.breakables, from 1; 0 if it cannot break
    SoftBody *soft;
    Kinematic *kinematic;
    Jam jam;
} BodySim;

// A contact's place in the constraint graph, and what it asks of the step.
typedef struct {
    struct Contact *contact;
    uint32_t a, b; // body ids; in an island, indices of its members, or FIXED_SLOT
    uint32_t first_link, link_count; // its constraints, in the island's problem
    float speed, spin;               // relative: m/s, and rad/s
    float size, slop;                // m
    float max_step;                  // s

    float error; // how much deeper it has sunk than its last steps' linear model gave, m
    bool is_driven, is_curved, is_overlapped;
    // Results of the step.
    bool had_hit, is_new; // the latter if the two were not touching
    float violation;      // m/s
    float force;          // N; 0 unless it is loaded
} ContactEdge;

typedef ARRAY(ContactEdge) ContactEdges;

// Scratch memory for the narrow phase.
typedef struct {
    ManifoldSet found, probe;
    SoftContacts soft_found;
    Bytes old_forces;
} CollisionScratch;

typedef struct {
    CollisionScratch scratch;
    ContactEdges edges;
    Indices bodies, watchers;
    Events events;
    double size_sum, speed_sum, max_step, max_speed;
    char padding[CACHE_LINE];
} TaskOutput;

typedef ARRAY(struct Island *) IslandList;

typedef struct Engine {
    World *world;
    bool is_simultaneous; // touching bodies take an impact all at once, not pair by pair
    bool is_draft, has_unlimited_motors;
    BodyPath *paths;      // by body
    MotionBounds *bounds; // likewise
    BodySim *sims;        // likewise
    Bytes path_memory;
    size_t spawned; // how many of the world's moving bodies it has seen
    Indices driven;
    ARRAY(struct JointSim) joints;
    Indices joints_by_body;
    double next_release;           // of a joint, from the start of the run
    struct Breakables *breakables; // NULL if nothing can break

    double span_start, span, now; // s; the first is from the start of the run
    double flight_end;            // when free bodies next get new paths
    double stride;                // how far they go until then on average, in their sizes
    EventQueue events;
    uint32_t stamp, round, first_round; // the last is of this gathering
    Indices ready;                      // bodies
    Indices renewed; // bodies with new paths, whose pairs need new times of impact
    ContactEdges edges;
    IslandList batch;     // the islands that are being planned or finished
    IslandList spares[2]; // small ones, and large ones
    struct Island *impact;
    ARRAY(TaskOutput) outputs;
    Indices roots, reached, scratch;

    double work;              // done by drives and motors so far, J
    JointSoftState snapshots; // of soft bodies, within this tick
    double snapshot_time;
    ARRAY(DriveState) exported; // by soft body: its rigid state when the last tick ended
} Engine;

static inline RigidBody *body_at(const Engine *engine, uint32_t id) {
    return &engine->world->bodies.items[id];
}

static inline void body_prefetch(const Engine *engine, uint32_t id) {
    prefetch_range(body_at(engine, id), body_at(engine, id) + 1);
    prefetch_range(&engine->sims[id], &engine->sims[id + 1]);
}

static inline Pair *pair_at(const Engine *engine, size_t index) {
    return &engine->world->broad_phase.pairs.items[index];
}

// Whether constraints can move it. The id may be WORLD_ID.
static inline bool is_dynamic(const Engine *engine, uint32_t id) {
    return id != WORLD_ID && engine->paths[id].status >= BODY_ASLEEP;
}

// A parallel loop in which each task has its own TaskOutput. Returns the number of tasks.
static inline size_t engine_parallel_for(Engine *engine, size_t items, size_t items_per_task,
                                         PoolRangeTask *task, void *context) {
    size_t tasks = pool_range_count(items, items_per_task);
    ARRAY_EXTEND(engine->outputs, tasks);
    pool_run_ranges(engine->world->cpu.pool, items, items_per_task, task, context);
    return tasks;
}

// engine.c

// Makes ready a moving body that the world has just gained.
void engine_admit_body(Engine *engine, uint32_t id);

// paths.c

// A body at some time on its path.
typedef struct {
    const RigidBody *body;
    Collider collider;
    Twist motion;
    Vec3 acceleration;
} SweptBody;

void path_evaluate(const Engine *engine, uint32_t id, double time, SweptBody *swept);

// Until when its path holds.
double path_end(const Engine *engine, uint32_t id);

// Moves a body along its path to the present.
void path_advance(const Engine *engine, uint32_t id);

// Sets an up-to-date body flying free.
void path_begin_free(const Engine *engine, uint32_t id);

// Brings a dynamic body up to date and makes it ready, with all of its island. Others stay as they
// are.
void path_interrupt(Engine *engine, uint32_t id);

// For a body that has moved in some way that its odometer has not counted.
static inline void path_break_odometer(const Engine *engine, uint32_t id) {
    engine->bounds[id].since = engine->stamp;
    engine->bounds[id].moved = INFINITY;
    engine->sims[id].swing = INFINITY;
}

// Whether the pair's last separation shows that it cannot come within `margin`.
static inline bool pair_is_clear(const Engine *engine, const Pair *pair, double margin) {
    const MotionBounds *a = &engine->bounds[pair->a], *b = &engine->bounds[pair->b];
    return (a->odometer + b->odometer + margin < pair->clearance) & (pair->stamp >= a->since) &
           (pair->stamp >= b->since);
}

// Lists the body among the renewed.
void path_renew(Engine *engine, uint32_t id);

// Moves all free bodies on to the present, and renews them for as long as suits the broad phase.
void paths_renew_free(Engine *engine);

// Counts an impact or a cut of this weight toward the body's becoming busy.
static inline void path_add_cost(const Engine *engine, uint32_t id, double weight) {
    engine->paths[id].is_busy = (engine->sims[id].busy_level += weight) >= 1;
}

// drives.c

void drives_create(Engine *engine);

// When a drive's velocity next jumps, from the start of the run.
double drives_next_key(const Engine *engine, double time);

// Puts the driven bodies where they are at a time in the span.
void drives_place(const Engine *engine, double time);

// Sweeps them over the span, and wakes what they could reach.
void drives_begin_span(Engine *engine);

// Whether it is driven, and moves in this span.
bool drive_moves(const Engine *engine, uint32_t id);

DriveState drive_at(const Engine *engine, uint32_t id, double time);

// The constant twist that takes it where it goes in an interval; its velocity, if that is empty.
Twist drive_mean_motion(const Engine *engine, uint32_t id, double from, double to);

// events.c

// Queues the next impact of each pair of the renewed bodies.
void events_predict(Engine *engine);

// Takes all the events that are due now.
void events_process(Engine *engine);

// impacts.c

// Resolves a pair's impact, with all that supports the two or is joined to them. They must be
// ready. Returns its restitution, or NAN if they do not approach.
double impact_resolve(Engine *engine, Pair *pair);

// The same in closed form, where only free spheres move and they rebound. Otherwise it returns NAN,
// and changes nothing.
double impact_resolve_spheres(Engine *engine, Pair *pair);

// contact_gather.c

// Fills `edges` with the contacts of the ready bodies, and makes ready all that those reach.
void contacts_gather(Engine *engine);

// state_export.c

// Records the soft bodies' shapes if they have changed much since that was last done.
void state_export_snapshot(Engine *engine);
void state_export_frame(void *state, Frame *frame);
