// The simulator: it advances a Frame one tick at a time.
#pragma once

#include "core/base/cpu.h"
#include "core/base/progress.h"
#include "core/model/edits.h"
#include "core/model/frame.h"

typedef struct Simulation Simulation;

// It borrows the scene and the model, to which it adds the pieces of bodies as they break. `start`
// is frame 0, with every body that is not late.
Simulation *simulation_create(const Scene *scene, Model *model, const Frame *start, Cpu cpu);
// Call it after each tick, to hear at once of an emitter that falls behind.
void simulation_warn_of_delays(Simulation *simulation, const char *name, const Progress *progress);

void simulation_destroy(Simulation *simulation);

// Warns, in a message that starts with `name`, if bodies that collide overlap now.
void simulation_warn_of_overlap(const Simulation *simulation, const char *name,
                                const Progress *progress);

// Likewise, if a body has so far been too large for the bounds, or a solve has not converged, or
// the run has ended with bodies that never spawned.
void simulation_warn_of_failures(const Simulation *simulation, const char *name,
                                 const Progress *progress);

// Turns the frame, which must be the last one, into the next. Fails if a body's state blows up.
bool simulation_tick(Simulation *simulation, Frame *frame, Error *error);

// The two halves of a tick. The first leaves the frame alone, so it can be written meanwhile,
// unless bodies can break.
void simulation_advance(Simulation *simulation);
bool simulation_update_frame(Simulation *simulation, Frame *frame, Error *error);

// Between ticks, applies what the scene's script has changed in the latest frame.
void simulation_apply_edits(Simulation *simulation, Frame *frame, const Edits *edits);
