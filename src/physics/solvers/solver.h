// What a contact method provides. It owns the whole tick, since methods differ in how they
// interleave finding contacts with moving bodies.
#pragma once

#include "physics/world.h"

typedef struct {
    void *(*create)(World *world); // the state keeps the world
    void (*advance)(void *state);  // from the world's tick_start to its tick_end
    void (*destroy)(void *state);
    void (*report)(void *state, Frame *frame); // optional: adds what is not in the world's bodies
    // Drops the pair's force as a guess for the next step. It may be NULL if guesses do no harm.
    void (*forget_load)(void *state, Pair *pair);
} Solver;

const Solver *solver_for(const Scene *scene);

extern const Solver SEQUENTIAL_SOLVER, SIMULTANEOUS_SOLVER, REPULSION_SOLVER, SHOCK_SOLVER;
extern const Solver COUPLED_SOLVER;
