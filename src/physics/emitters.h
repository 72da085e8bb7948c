// Emitters spawn the model's late bodies, each at its own time.
//
// A body can only be added while the solver is stopped, so it is placed where ballistic flight has
// taken it by then. The stops are close enough that this flight is too short to tunnel.
#pragma once

#include "core/base/progress.h"
#include "core/math/random.h"
#include "physics/dynamics/world.h"

typedef struct {
    const BodyDesc *desc;
    uint32_t desc_index;
    uint32_t first, spawned; // its bodies have consecutive ids, and spawn in that order
    Vec3 direction;          // a unit vector
    double nozzle;           // its diameter, m
    double max_flight_time;  // s
    Random random;
    bool has_warned; // of its delay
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

// Spawns the bodies that are due by the world's `tick_end`, as far as there is free space.
void emitters_spawn(Emitters *emitters, World *world);

// Warns once of each emitter that has fallen behind by `now`. Call it after each tick.
void emitters_warn_of_delays(Emitters *emitters, const Scene *scene, double now, const char *name,
                             const Progress *progress);

// Warns, in messages that start with `name`, of bodies that have not spawned by `end`.
void emitters_warn_of_unspawned(const Emitters *emitters, double end, const char *name,
                                const Progress *progress);
