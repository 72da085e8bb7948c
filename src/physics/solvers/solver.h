// The solver interface. A solver owns the whole tick, since methods differ in how they interleave
// collision detection with integration.
#pragma once

#include "physics/world.h"

typedef struct {
    void *(*create)(World *world); // the state keeps the world
    void (*advance)(void *state);  // from the world's tick_start to its tick_end
    void (*destroy)(void *state);
    void (*export_state)(void *state,
                         Frame *frame); // optional: adds what is not in the world's bodies
    // Drops the pair's cached forces. It may be NULL if a stale warm start does no harm.
    void (*reset_warm_start)(void *state, Pair *pair);
} Solver;

const Solver *solver_for(const Scene *scene);

extern const Solver SEQUENTIAL_SOLVER, SIMULTANEOUS_SOLVER, REPULSION_SOLVER, SHOCK_SOLVER;
extern const Solver COUPLED_SOLVER;
