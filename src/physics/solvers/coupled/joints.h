// Joints: their frames, constraint rows, springs and breaking.
#pragma once

#include "physics/solvers/coupled/coupled.h"

// One side of a joint at one moment, in world space.
typedef struct {
    Pose pose;
    Vec3 arm;     // from its body's centre
    Twist motion; // of the frame
} JointFrame;

JointFrame joint_frame(const Coupled *solver, const JointSim *joint, int side);

// After the step, were its body to keep its present acceleration. The velocity is the mean one.
JointFrame joint_frame_predicted(const Coupled *solver, const JointSim *joint, int side);

// The rotation vector from the base's frame to the body's, in world space, rad.
Vec3 joint_relative_rotation(Quat body, Quat base);

// The twist about the x axis, unwrapped to lie nearest to `reference`, rad.
double joint_twist_angle(Quat body, Quat base, double reference);

// joints.c
void joints_create(Coupled *solver);
void joints_free(Coupled *solver);
// Releases those whose time has come. Returns when that will next happen, or a sling will next
// change.
double joints_release(Coupled *solver);
// Lists the joints of the bodies that are awake.
void joints_list_active(Coupled *solver);
// The greatest impulse that a row can take in the time, without breaking; N s or N m s.
double joint_max_impulse(const Coupled *solver, const JointSim *joint, int row, double duration);
// Adds the impulses that its rows now hold to its loads, which may break it.
void joint_update_load(Coupled *solver, JointSim *joint, double duration);

// joint_rows.c
//
// Sets its rows, all but their impulses and their bodies.
void joint_prepare_rows(const Coupled *solver, JointSim *joint, SolveKind kind);

// Takes up what its solved row has yielded in the step. If that is too much, the run fails.
void joint_accumulate_yield(Coupled *solver, JointSim *joint, const ConstraintRow *solved);

// joint_springs.c
void springs_compute_masses(const Coupled *solver, JointSim *joint);
// Sets the rigid bodies' wrenches, and the spring accelerations of the soft ones' nodes.
void springs_apply_forces(Coupled *solver);
double springs_max_step(const Coupled *solver, double nominal);
double springs_energy(const Coupled *solver);
