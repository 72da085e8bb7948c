// Fracture in the engine. After a solve, an island finds which of its bodies are overloaded. A blow
// that breaks one is solved again, so that it loses only the energy that the break takes, and goes
// on into the pieces. The engine then replaces the body with those, at the same instant.
#pragma once

#include "physics/engine/island.h"
#include "physics/fracture/shatter.h"
#include "physics/fracture/stress.h"

// A body that has `fracture`.
typedef struct Breakable {
    Beam beam;
    double strength;
    Jam overload;    // when its load last passed that without a break
    bool is_pending; // it is about to break
} Breakable;

typedef struct {
    Breakage breakage;
    double speed;     // of the blow, m/s; 0 for a steady load
    double remaining; // the fraction of that which is left
} Overload;

// One end of a contact or a joint, in a list of those of one body.
typedef struct {
    uint32_t index, next; // the former among the island's edges, and then its joints
    bool is_second;
} LoadLink;

typedef struct {
    uint32_t id, first_link;
    double force, energy; // bounds on its loads, N, and on its blows, J
    double remaining;     // as in its Overload; 1 if no blow breaks it
} LoadedBody;

// An island's, for one solve.
typedef struct IslandLoads {
    ARRAY(LoadedBody) bodies; // its members, and then the fixed bodies that it loads
    ARRAY(LoadLink) links;
    LoadCase load_case;
    ARRAY(Overload) overloads;
    Indices broken_edges;
} IslandLoads;

typedef struct Breakables {
    ARRAY(Breakable) all;
    ARRAY(Overload) pending;
    PieceStarts starts;
} Breakables;

// NULL if it cannot break. The id may be WORLD_ID.
static inline Breakable *breakable_at(const Engine *engine, uint32_t id) {
    uint32_t number = id == WORLD_ID ? 0 : engine->sims[id].breakable;
    return number ? &engine->breakables->all.items[number - 1] : NULL;
}

static inline bool fracture_is_pending(const Engine *engine) {
    return engine->breakables && engine->breakables->pending.count;
}

static inline bool island_is_overloaded(const Island *island) {
    return island->loads && island->loads->overloads.count;
}

// fracture_loads.c

// Call it after an end solve or an impact's compression. Returns whether a blow breaks a body, in
// which case it solves again and replaces `result`.
bool fracture_check(const Engine *engine, Island *island, SolveResult *result);

// Then leaves those blows out of any rebound.
void fracture_release_contacts(const Island *island);

// Whether a blow with this energy might break the body.
bool fracture_is_possible(const Engine *engine, uint32_t id, double energy);

void island_loads_destroy(IslandLoads *loads);

// fracture.c

void fracture_create(Engine *engine);
void fracture_free(Engine *engine);

// The serial part of fracture_check.
void fracture_take_overloads(const Engine *engine, const Island *island);

// Replaces the bodies that are about to break with their pieces, which are then ready.
void fracture_break_pending(Engine *engine);
