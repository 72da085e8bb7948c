// Emitters let the cast's late bodies into the world, each at its own time.
//
// A body can only be added while the solver is stopped, so it is put where its free flight has
// taken it by then. The stops are close enough that this flight is too short to cross anything.
#pragma once

#include "core/base/progress.h"
#include "core/math/random.h"
#include "physics/world.h"

typedef struct {
    const BodyDesc *entry;
    uint32_t entry_index;
    uint32_t first, entered; // its bodies' ids run on from `first`, and they enter in that order
    Vec3 aim;                // a unit vector
    double nozzle;           // its diameter, m
    double longest_flight;   // s
    Random random;
} Emitter;

typedef struct {
    ARRAY(Emitter) list;
    Indices planes; // among the world's bodies, with the walls of the bounds
} Emitters;

// They borrow the scene.
Emitters emitters_create(const Scene *scene, const Model *model, const World *world);
void emitters_free(Emitters *emitters);

// When the solver should next stop, after `now`, in the tick from `start` to `end`.
double emitters_next_stop(const Emitters *emitters, double start, double now, double end);

// Lets in those that are due by the world's `tick_end`, as far as there is room.
void emitters_pour(Emitters *emitters, World *world);

// Warns, in messages that start with `name`, of bodies that have not entered by `end`.
void emitters_warn_of_leftovers(const Emitters *emitters, double end, const char *name,
                                const Progress *progress);
