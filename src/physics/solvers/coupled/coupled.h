// The sequential solver's method for scenes with joints, soft bodies, or shapes beyond spheres and
// boxes: its state, and the stages of a step.
//
// Bouncing pairs are taken one at a time at their own moments, as there (impacts.c). All that
// lasts, contacts and joints alike, is one complementarity problem, solved twice in a step
// (solve.c): once for the mean velocity that moves the bodies, and once for the velocity that they
// end with. For joints that is Andersen's RATTLE (1983), and for springs and soft bodies Verlet's
// method, so neither lets energy drift.
#pragma once

#include "physics/constraint/islands.h"
#include "physics/soft/surface.h"
#include "physics/world.h"

// A contact ends, so that the next one is a new hit, once the gap is this many slops.
#define RELEASE_SLOPS 10

// What the solver keeps for a body.
typedef struct {
    Flesh *flesh;       // NULL if it is rigid
    Quat principal;     // turns its principal axes into its own
    Twist acceleration; // in the last step, apart from blows
    Twist wrench;       // the force and torque of springs
    Twist began, mean;  // in this step
    Twist coasting;     // what it would end the step with, were nothing to act on it
    Twist kept;         // the linear and angular impulses that its end motion has had so far
    Twist told;         // its motion when the last tick ended, like the next
    Pose told_pose;
    double surprise; // how much faster than its motion says any part of it may turn out, m/s
    double tautness; // the square of how fast its joints' tension would swing it, 1/s^2
    double still_time;
    double support;      // the force of its contacts in the last step, N
    uint32_t slot;       // in the problem in hand; 0 if it is not there
    uint32_t first_bond; // of its joints, in Coupled.bonds_by_body; they end at the next body's
    bool known;          // it has entered, and been noticed
    bool ghost;
    bool awake;
    bool struck; // by something new, in this step
} Actor;

// One point of contact.
typedef struct {
    Vec3 position, normal;
    double gap, end_gap;          // the latter after this step
    Vec3 arms[2];                 // from the centres of the bodies that are rigid
    Vec3 on_a, on_b, normal_in_a; // in the bodies' own axes, if both are rigid
    HullSpot sides[2];            // otherwise
    uint32_t key;
    Grip grip;
    // What it bore in the last step's two solves, N; for rolling resistance, likewise.
    Vec3 forces[2], resistances[2];
    bool pending; // it will bounce when it closes
} Spot;

// Where a pair of bodies touch, or soon might. It is the Pair's `contact`, so it is one allocation.
typedef struct {
    Pose seen;          // b's pose in a's axes, when the spots were found
    ContactQuery query; // with which they were
    double clearance;   // no more than the distance between the bodies then, m
    size_t count, capacity;
    int blows; // in this step
    bool touching;
    Spot spots[];
} Meeting;

typedef enum { SOLVE_MEAN, SOLVE_END, SOLVE_BLOW } Purpose;

// A joint has one row for its points, and one for turning.
enum { ROW_PLACE, ROW_TURN, JOINT_ROWS };

// A joint, as the solver holds it.
typedef struct {
    const Joint *joint;
    const JointDesc *plan;
    Hold holds[ENDS]; // for an end on a soft body
    JointState state;
    double loads[JOINT_ROWS]; // smoothed over a moment, N and N m
    double angle;             // of a hinge, through any number of turns, rad
    double mass, inertia; // that its springs act on; 0 if it has none, or they are taken as hard
    Vec3 give;            // how far its point has yielded, in its base's axes; a line's is x; m
    Twist spring;         // their force and torque on its body
    Row rows[JOINT_ROWS]; // of the solve in hand
    Bounds bounds[JOINT_ROWS];
    Vec3 forces[2][JOINT_ROWS]; // as a Spot's
    uint32_t visit;
} Bond;

// A point of a soft body, which a problem takes as a small body of its own.
typedef struct {
    Flesh *flesh;
    uint32_t first, count; // in Coupled.shares
    uint32_t slot, row;
    double sign; // of the row's impulse on it
} Handle;

// Where a problem's row came from.
typedef struct {
    Spot *spot;
    Bond *bond;
    int part; // which of the bond's rows; for a spot, 1 for its rolling resistance
} Origin;

typedef struct {
    World *world;
    Actor *actors; // by body
    ARRAY(Bond) bonds;
    Indices bonds_by_body;
    Indices awake, meetings; // bodies; pairs that have spots in this step
    Indices joined;          // the bonds that hold, and have an end awake
    double time, step;       // s
    double usual_step;       // before any cut for an impact, s
    double earliness;        // the share of that by which a bounce may be taken early
    uint32_t visits;

    Problem problem;
    ARRAY(Origin) origins; // by row
    ARRAY(Handle) handles;
    Hold shares;
    Indices members; // the bodies that have slots
    Islands islands;

    Touchpoints found;
    SoftTouches soft_found;
    ARRAY(Spot) old_spots;
    Indices roots, queue;
    Bytes marks;
    JointSoftState snapshots; // of soft bodies, within this tick
    double snapshot_time;
} Coupled;

static inline RigidBody *coupled_body(const Coupled *solver, uint32_t id) {
    return &solver->world->bodies.items[id];
}

static inline Pair *coupled_pair(const Coupled *solver, size_t index) {
    return &solver->world->broad.pairs.items[index];
}

static inline Meeting *meeting_of(const Pair *pair) { return (Meeting *)(void *)pair->contact; }

static inline bool is_awake(const Coupled *solver, uint32_t id) {
    return id != WORLD_ID && solver->actors[id].awake;
}

static inline bool bond_holds(const Bond *bond) { return isinf(bond->state.end); }

#define FOR_EACH_BOND_OF(index, solver, id)                                                        \
    for (const uint32_t *(index) =                                                                 \
             (solver)->bonds_by_body.items + (solver)->actors[id].first_bond;                      \
         (index) < (solver)->bonds_by_body.items + (solver)->actors[(id) + 1].first_bond;          \
         (index)++)

static inline Mat3 actor_inverse_inertia(const Coupled *solver, uint32_t id, Quat orientation) {
    return rigid_body_inverse_inertia(coupled_body(solver, id),
                                      quat_mul(orientation, solver->actors[id].principal));
}

// Where a rigid body would be after a step at that mean motion.
Pose actor_pose_after(const Coupled *solver, uint32_t id, Twist mean, double step);

// plan.c
// Sets the step, which divides `left` evenly, and brings the world's pairs up to date.
void plan_step(Coupled *solver, double left);
// No part of either moves toward the other faster than this, m/s. `turning` gets rad/s.
double plan_closing_speed(const Coupled *solver, const Pair *pair, double *turning);
// How deep something can sink into it before they would cross, m; infinite if they cannot.
double plan_skin(Shape shape);
// Whether its joints' tension comes near to setting the step.
bool plan_is_taut(const Coupled *solver, uint32_t id);
// Whether the mean motions show that the step was planned on speeds that were too low.
bool plan_was_wrong(Coupled *solver);

// meetings.c
bool pair_may_meet(const Coupled *solver, const Pair *pair);
// Finds the spots that could close within the step, and wakes what they reach.
void meetings_gather(Coupled *solver);

// impacts.c
// Takes the bounces that are due. If there are none, it may end the step at the next one.
bool impacts_take(Coupled *solver);

// solve.c
void solve_mean(Coupled *solver);
// Keeps what the mean solve found. The bodies are then moved, and this is followed by solve_end.
void solve_accept_mean(Coupled *solver);
void solve_end(Coupled *solver);

// assembly.c: writing and solving a problem.
void assemble_begin(Coupled *solver);
void assemble_body(Coupled *solver, uint32_t id, Twist free);
// `least_speed` is the row's. The guesses are impulses.
void assemble_spot(Coupled *solver, const Pair *pair, Spot *spot, double least_speed, Vec3 guess,
                   Vec3 resistance);
void assemble_bond(Coupled *solver, Bond *bond);
// Sets the motions of the bodies, and the `solved` velocities of the soft ones' nodes.
void assemble_solve(Coupled *solver, Purpose purpose);

// rest.c
// Wakes it, and all that is joined to it.
void rest_wake(Coupled *solver, uint32_t id);
void rest_settle(Coupled *solver);

// flex_report.c
// Notes the soft bodies' shapes if they have changed much since that was last done.
void joint_soft_take_snapshot(Coupled *solver);
void joint_soft_report(void *state, Frame *frame);
