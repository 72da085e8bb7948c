// Joints: their rows in a problem, their springs, and their ends.
#pragma once

#include "physics/solvers/coupled/coupled.h"

// A joint's end at one moment.
typedef struct {
    Pose frame;
    Vec3 arm;     // from its body's centre
    Twist motion; // of the frame
} End;

End bond_end(const Coupled *solver, const Bond *bond, int side);

// After the step, were its body to keep its present acceleration. The motion is the mean one.
End bond_end_foreseen(const Coupled *solver, const Bond *bond, int side);

// How far the body's frame is turned from the base's, as a vector in the world, rad.
Vec3 frames_turn(Quat body, Quat base);

// How far it is turned about the x axis, in the turn nearest to `near`, rad.
double frames_twist(Quat body, Quat base, double near);

// bonds.c
void bonds_create(Coupled *solver);
void bonds_free(Coupled *solver);
// Ends those whose time has come. Returns when that will next happen, or a sling will next change.
double bonds_release(Coupled *solver);
// Lists the joints of the bodies that are awake.
void bonds_list(Coupled *solver);
// The most impulse that a row can take in the time, without breaking; N s or N m s.
double bond_capacity(const Coupled *solver, const Bond *bond, int row, double duration);
// Adds the impulses that its rows now hold to its loads, which may break it.
void bond_bear(Coupled *solver, Bond *bond, double duration);

// bond_rows.c
// Sets its rows, all but their impulses and their bodies.
void bond_aim(const Coupled *solver, Bond *bond, Purpose purpose);

// Takes up what its solved row has yielded in the step. If that is too much, the run fails.
void bond_give(Coupled *solver, Bond *bond, const Row *solved);

// bond_springs.c
void springs_weigh(const Coupled *solver, Bond *bond);
// Sets the rigid bodies' wrenches, and the tugs on the soft ones' nodes.
void springs_pull(Coupled *solver);
double springs_longest_step(const Coupled *solver, double usual);
double springs_energy(const Coupled *solver);
