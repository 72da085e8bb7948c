// The coupled solver, which replaces `sequential` in scenes with joints, soft bodies, or shapes
// beyond spheres and boxes: its state, and the stages of a step.
//
// Impacts are resolved one pair at a time, each at its time of impact, as in ../sequential
// (impacts.c). Persistent contacts and joints form one complementarity problem, solved twice in a
// step (solve.c): once for the mean velocity that moves the bodies, and once for the velocity that
// they end with. For joints that is RATTLE (Andersen, 1983), and for springs and soft bodies
// velocity Verlet, so neither lets energy drift.
#pragma once

#include "physics/constraint/island_solver.h"
#include "physics/dynamics/world.h"
#include "physics/soft/node_solver.h"

// A contact ends, so that the next one is a new hit, once the gap is this many slops.
#define RELEASE_SLOPS 10

// What the solver keeps for a body.
typedef struct {
    SoftBody *soft;        // NULL if it is rigid
    Quat principal_axes;   // rotates its principal axes into its local frame
    Twist acceleration;    // in the last step, apart from impacts
    Twist wrench;          // the force and torque of springs
    Twist start, mean;     // in this step
    Twist unforced;        // what it would end the step with, were nothing to act on it
    Twist impulse;         // the linear and angular impulses on its end velocity so far
    Twist exported_motion; // when the last tick ended, like the next
    Pose exported_pose;
    double speed_margin; // how much faster than its velocity says any part of it may go, m/s
    double tension_frequency_squared; // of the swing that its joints' tension gives it, 1/s^2
    double sleep_time;
    double support;       // the force of its contacts in the last step, N
    uint32_t slot;        // in the current problem; 0 if it is not there
    uint32_t first_joint; // in Coupled.joints_by_body; they end at the next body's
    bool spawned;         // and the solver has seen it
    bool ghost;
    bool awake;
    bool had_impact; // with something new, in this step
} CoupledBody;

// One contact point.
typedef struct {
    Vec3 position, normal;
    double gap, end_gap;                 // the latter after this step
    Vec3 arms[2];                        // from the centres of the bodies that are rigid
    Vec3 local_a, local_b, local_normal; // in the bodies' frames (the normal in a's), if rigid
    SurfacePoint sides[2];               // otherwise
    uint32_t feature;
    ContactMaterial material;
    // Warm start: its forces and rolling resistances in the last step's two solves, N.
    Vec3 forces[2], resistances[2];
    bool impact_pending; // it will bounce when it closes
} CoupledPoint;

// A pair's persistent manifold, with speculative points. It is the Pair's `contact`, so it is one
// allocation.
typedef struct {
    Pose relative_pose; // of the smaller body in the larger's frame, when the points were found
    ContactQuery query; // with which they were
    double clearance;   // a lower bound on the distance between the bodies then, m
    size_t count, capacity;
    int impact_count; // in this step
    bool touching;
    CoupledPoint points[];
} CoupledContact;

typedef enum { SOLVE_MEAN, SOLVE_END, SOLVE_IMPACT } SolveKind;

// A joint has one linear row and one angular row.
enum { ROW_LINEAR, ROW_ANGULAR, JOINT_ROWS };

// A joint's simulation state.
typedef struct {
    const Joint *def;
    const JointDesc *desc;
    Attachment attachments[JOINT_ENDS]; // for an end on a soft body
    JointState state;
    double loads[JOINT_ROWS]; // smoothed over a moment, N and N m
    double angle;             // of a hinge, through any number of turns, rad
    double mass, inertia; // that its springs act on; 0 if it has none, or they are taken as rigid
    Vec3 yield;           // how far its anchor has yielded, in its base's frame; a line's is x; m
    Twist spring;         // their force and torque on its body
    ConstraintRow rows[JOINT_ROWS]; // of the current solve
    RowLimits limits[JOINT_ROWS];
    Vec3 forces[2][JOINT_ROWS]; // the warm start, as in a CoupledPoint
    uint32_t visit_stamp;
} JointSim;

// A point of a soft body, which a problem takes as a small body of its own (mass splitting).
typedef struct {
    SoftBody *soft;
    uint32_t first, count; // in Coupled.weights
    uint32_t slot, row;
    double sign; // of the row's impulse on it
} SoftProxy;

// Where a problem's row came from.
typedef struct {
    CoupledPoint *point;
    JointSim *joint;
    int part; // which of the joint's rows; for a point, 1 for its rolling resistance
} RowOwner;

typedef struct {
    World *world;
    CoupledBody *sims; // by body
    ARRAY(JointSim) joints;
    Indices joints_by_body;
    Indices awake, contact_pairs; // bodies; pairs that have points in this step
    Indices active_joints;        // those that are intact, and have an end awake
    double time, step;            // s
    double nominal_step;          // before any cut for an impact, s
    double impact_window;         // the fraction of that by which an impact may be taken early
    uint32_t visit_stamp;

    ConstraintProblem problem;
    ARRAY(RowOwner) owners; // by row
    ARRAY(SoftProxy) proxies;
    Attachment weights;
    Indices members; // the bodies that have slots
    IslandSolver island_solver;

    ContactSet found;
    NodeSolver node_solver;
    ARRAY(CoupledPoint *) node_points; // by its row
    SoftContacts soft_found;
    ARRAY(CoupledPoint) old_points;
    Indices roots, queue;
    Bytes marks;
    JointSoftState snapshots; // of soft bodies, within this tick
    double snapshot_time;
} Coupled;

static inline RigidBody *body_at(const Coupled *solver, uint32_t id) {
    return &solver->world->bodies.items[id];
}

static inline Pair *pair_at(const Coupled *solver, size_t index) {
    return &solver->world->broad_phase.pairs.items[index];
}

static inline CoupledContact *pair_contact(const Pair *pair) {
    return (CoupledContact *)(void *)pair->contact;
}

static inline bool is_awake(const Coupled *solver, uint32_t id) {
    return id != WORLD_ID && solver->sims[id].awake;
}

static inline bool joint_is_intact(const JointSim *joint) { return isinf(joint->state.end); }

#define FOR_EACH_JOINT_OF(index, solver, id)                                                       \
    for (const uint32_t *(index) =                                                                 \
             (solver)->joints_by_body.items + (solver)->sims[id].first_joint;                      \
         (index) < (solver)->joints_by_body.items + (solver)->sims[(id) + 1].first_joint;          \
         (index)++)

static inline Mat3 coupled_inverse_inertia(const Coupled *solver, uint32_t id, Quat orientation) {
    return rigid_body_inverse_inertia(body_at(solver, id),
                                      quat_mul(orientation, solver->sims[id].principal_axes));
}

// Where a rigid body would be after a step at that mean velocity.
static inline Pose coupled_integrate_pose(const Coupled *solver, uint32_t id, Twist mean,
                                          double step) {
    const RigidBody *body = body_at(solver, id);
    Pose pose = body->collider.pose;
    Quat principal_axes = solver->sims[id].principal_axes,
         rotated = quat_mul(pose.orientation, principal_axes);
    rigid_body_integrate_rotation(body, step, &rotated, &mean.spin);
    return (Pose){vec3_add_scaled(pose.position, mean.velocity, step),
                  quat_mul(rotated, quat_inverse(principal_axes))};
}

// Collision filter, which also leaves out pairs that are asleep.
static inline bool coupled_should_collide(const Coupled *solver, const Pair *pair) {
    const World *world = solver->world;
    if (!(solver->sims[pair->a].awake || solver->sims[pair->b].awake) ||
        !world_pair_collides(world, pair) || solver->sims[pair->a].ghost ||
        solver->sims[pair->b].ghost)
        return false;
    uint32_t id = solver->sims[pair->a].awake ? pair->a : pair->b;
    FOR_EACH_JOINT_OF(index, solver, id) {
        const JointSim *joint = &solver->joints.items[*index];
        if (joint_filters_pair(joint->def, pair->a, pair->b) && joint_is_intact(joint))
            return false;
    }
    return true;
}

// timestep.c
//
// Sets the step, which divides `remaining` evenly, and updates the broad phase.
void timestep_choose(Coupled *solver, double remaining);
// An upper bound on the approach speed of any points of the two, m/s. `angular_speed` gets rad/s.
double timestep_closing_speed(const Coupled *solver, const Pair *pair, double *angular_speed);
// How deep something can sink into it before it would tunnel, m; infinite if it cannot.
double timestep_safe_penetration(Shape shape);
// Whether its joints' tension comes near to setting the step.
bool timestep_is_tension_limited(const Coupled *solver, uint32_t id);
// Whether the mean velocities show that the step was chosen for speeds that were too low.
bool timestep_needs_retry(Coupled *solver);

// contact_cache.c
//
// Finds the points that could close within the step, and wakes what they reach.
void contact_cache_update_all(Coupled *solver);

// impacts.c
//
// Resolves the impacts that are due. If there are none, it may end the step at the next one.
bool coupled_resolve_impacts(Coupled *solver);

// solve.c
void solve_mean(Coupled *solver);
// Keeps what the mean solve found. The bodies are then moved, and this is followed by solve_end.
void solve_accept_mean(Coupled *solver);
void solve_end(Coupled *solver);

// assembly.c
void assemble_begin(Coupled *solver);
void assemble_body(Coupled *solver, uint32_t id, Twist unconstrained);
// `target_speed` is the row's. `warm_start` and `resistance` are impulses.
void assemble_point(Coupled *solver, const Pair *pair, CoupledPoint *point, double target_speed,
                    Vec3 warm_start, Vec3 resistance);
void assemble_joint(Coupled *solver, JointSim *joint);
// Sets the velocities of the bodies, and the `solved` velocities of the soft ones' nodes.
void assemble_solve(Coupled *solver, SolveKind kind);

// sleep.c
//
// Wakes it, and all that is joined to it.
void sleep_wake_body(Coupled *solver, uint32_t id);
void sleep_update(Coupled *solver);

// state_export.c
//
// Records the soft bodies' shapes if they have changed much since that was last done.
void state_export_snapshot(Coupled *solver);
void state_export_frame(void *state, Frame *frame);
