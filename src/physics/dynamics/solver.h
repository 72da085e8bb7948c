// The solver interface. A solver owns the whole tick, since methods differ in how they interleave
// collision detection with integration.
#pragma once

#include "physics/dynamics/world.h"

typedef struct {
    void *(*create)(World *world); // the state keeps the world
    void (*advance)(void *state);  // from the world's tick_start to its tick_end
    void (*destroy)(void *state);
    // Adds to the frame what is not in the world's bodies. It may be NULL.
    void (*export_state)(void *state, Frame *frame);
    // Drops the pair's cached forces. It may be NULL if a stale warm start does no harm.
    void (*reset_warm_start)(void *state, Pair *pair);
} Solver;
