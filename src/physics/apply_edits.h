// Carries into the world what a script has changed in a frame.
#pragma once

#include "core/model/edits.h"
#include "physics/solvers/solver.h"

// Between ticks, gives these bodies the poses, motions, masses and radii that the frame has, and
// wakes whatever that concerns. The frame gets the poses that they are left with, which are within
// the bounds, and bounces that show the changes to be sudden.
void amend_bodies(World *world, const Solver *solver, void *solver_state, Frame *frame,
                  const Indices *ids);

void amend_wake_all(World *world);
