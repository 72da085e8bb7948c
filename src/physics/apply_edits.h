// Applies a script's edits of a frame to the world.
#pragma once

#include "core/model/edits.h"
#include "physics/dynamics/solver.h"

// Between ticks, gives these bodies the poses, velocities, masses and radii that the frame has, and
// wakes the bodies affected. The frame gets their final poses, clamped to the bounds, and bounces
// that mark the discontinuities.
void apply_body_edits(World *world, const Solver *solver, void *solver_state, Frame *frame,
                      const Indices *ids);

void wake_all_bodies(World *world);
