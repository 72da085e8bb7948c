// Joints: their frames, constraints, springs, motors and breaking.
#pragma once

#include "physics/engine/island.h"

// A joint's forces: at its anchor, and its torque over its radius.
enum { BLOCK_LINEAR, BLOCK_ANGULAR, JOINT_BLOCKS };

// A constraint, with what it points to.
typedef struct {
    Constraint constraint;
    ConstraintPoint point;
    AngularRows angular;
} JointConstraint;

// A joint's simulation state.
typedef struct JointSim {
    const Joint *def;
    const JointDesc *desc;
    Attachment attachments[JOINT_ENDS]; // for an end on a soft body
    JointState state;
    double loads[JOINT_BLOCKS]; // smoothed over a moment, N and N m
    double angle;               // of a hinge, through any number of turns, rad
    double mass, inertia;   // that its springs act on; 0 if it has none, or they are taken as rigid
    Vec3 yield;             // how far its anchor has yielded, in its base's frame; a line's is x; m
    double yield_limit;     // the impulse at which it does, N s
    double speed_allowance; // a change of speed to allow for in that, beyond its rows', m/s
    double stall_impulse;   // an unlimited motor that gives more, and still slips, is jammed, N s
    Jam jam;                // of that motor
    uint32_t link;          // of `main`, in its island's problem
    Twist early; // what its force in the first half of the step adds to the end solve's, twice over
    bool is_steady;               // its loads, once smoothed, would not break it
    Twist spring;                 // their force and torque on its body
    Twist drive;                  // the motion of a driven end, as part of its relative motion
    JointConstraint main, *motor; // the latter is NULL if it has none
} JointSim;

static inline bool joint_is_intact(const JointSim *joint) { return isinf(joint->state.end); }

static inline bool joint_has_unlimited_motor(const JointSim *joint) {
    return joint->motor && isinf(joint->desc->motor->effort);
}

// In the mean solve; for a hinge, the torque over its radius, N.
static inline double joint_motor_force(const JointSim *joint) {
    return fabs(joint->motor->point.force[SOLVE_MEAN]) +
           vec3_length(joint->motor->angular.torque[SOLVE_MEAN]);
}

#define FOR_EACH_JOINT_OF(index, engine, id)                                                       \
    for (const uint32_t *(index) =                                                                 \
             (engine)->joints_by_body.items + (engine)->sims[id].first_joint;                      \
         (engine)->joints.count &&                                                                 \
         (index) < (engine)->joints_by_body.items + (engine)->sims[(id) + 1].first_joint;          \
         (index)++)

#define FOR_EACH_JOINT_IN(joint, engine, island)                                                   \
    for (size_t joint##_index = 0; joint##_index < (island)->joints.count; joint##_index++)        \
        for (JointSim * (joint) = &(engine)->joints.items[(island)->joints.items[joint##_index]];  \
             (joint); (joint) = NULL)

// joint_frames.c

// One side of a joint at one moment, in world space.
typedef struct {
    Pose pose;
    Vec3 arm;     // from its body's centre
    Twist motion; // of the frame
} JointFrame;

// A dynamic body is taken as it is, and a driven end at this time in the span.
JointFrame joint_frame(const Engine *engine, const JointSim *joint, int side, double time);

// After the step, were a dynamic body to keep its acceleration. The motion is the mean one that the
// solver would see, so it is zero for any other.
JointFrame joint_frame_predicted(const Engine *engine, const Island *island, const JointSim *joint,
                                 int side);

static inline Vec3 joint_frame_axis(const JointFrame *end) {
    return quat_rotate(end->pose.orientation, vec3_axis(0));
}

// The rotation vector from the base's frame to the body's, in world space, rad.
Vec3 joint_relative_rotation(Quat body, Quat base);

// The twist about the x axis, unwrapped to lie nearest to `reference`, rad.
double joint_twist_angle(Quat body, Quat base, double reference);

// Of the smaller of its dynamic bodies, m.
double joint_size(const Engine *engine, const JointSim *joint);

// The longest step in which it turns by no more than this, rad.
double joint_max_step(const Engine *engine, const Island *island, const JointSim *joint,
                      double max_rotation);

// After a mean solve: tension in a body's joints swings it as gravity does a pendulum (geometric
// stiffness). Returns the square of that frequency.
double joints_tension_squared(const Engine *engine, uint32_t id);

// joints.c

void joints_create(Engine *engine);
void joints_free(Engine *engine);

// Releases those whose time has come. Returns when that will next happen.
double joints_release(Engine *engine);

// Ends those of a body that breaks. What they hold must be ready.
void joints_break_all(const Engine *engine, uint32_t id);

// Wakes what is joined to the body.
void joints_wake(Engine *engine, uint32_t id);

// For a joint whose island falls asleep: its loads take their steady values.
void joint_begin_sleep(JointSim *joint);

// Whether a motor or a driven end can do work through it.
bool joint_is_driven(const Engine *engine, const JointSim *joint);

// The greatest impulse that a block can take in the time, without breaking; N s or N m s.
double joint_max_impulse(const JointSim *joint, int block, double duration);

// Puts the island's joints in its problem.
void joints_add_links(const Engine *engine, Island *island);

// Takes in a fraction of a solve's forces: joints yield, bear loads, and may break.
void joints_take_results(const Engine *engine, Island *island, SolveKind kind, double fraction);

// What the joints' forces take from motors and driven ends, W.
double joints_power(const Engine *engine, const Island *island, SolveKind kind);

// Adds a multiple of a force and a torque on the joint's body, and of their opposites on its base,
// to the members' impulses. `member` is the offset of the SoftNode's vector that takes it instead.
void joint_push_members(const Engine *engine, Island *island, const JointSim *joint,
                        const Vec3 arms[JOINT_ENDS], Twist wrench, double multiple, size_t member);

// joint_rows.c

// Sets the constraints of the island's joints.
void joints_prepare(const Engine *engine, Island *island, SolveKind kind);

// joint_yield.c

// Before a solve, limits their forces to those at which they yield.
void joints_limit_forces(const Engine *engine, Island *island);

// Takes up what it has yielded in the mean solve. If that is too much, the run fails.
void joint_accumulate_yield(const Engine *engine, Island *island, JointSim *joint);

// After the mean solve. The run fails if its motor has no limit, and yet cannot keep its speed.
void joint_check_motor(const Engine *engine, Island *island, JointSim *joint);

// joint_springs.c

void springs_compute_masses(const Engine *engine, JointSim *joint);

// Adds half a step of their forces, as they now are, to the members' impulses, and sets the soft
// nodes' spring accelerations.
void springs_apply_half_step(const Engine *engine, Island *island, double time);

double springs_max_step(const Engine *engine, const Island *island, double nominal);
double springs_energy(const Engine *engine);
