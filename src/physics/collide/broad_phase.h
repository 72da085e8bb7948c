// The broad phase: a list of the pairs of bodies that are near enough to be worth a closer look.
//
// Each body has a reach. While it stays inside, the list holds every pair that it could touch. A
// body that leaves its reach gets another and any new pairs at once, even in mid-step, and now and
// then the whole list is made afresh.
#pragma once

#include "physics/collide/aabb_tree.h"
#include "physics/collide/manifold.h"

#define NO_PAIR UINT32_MAX

typedef struct {
    uint32_t a, b;           // a < b
    uint32_t next_a, next_b; // the next pair of each of them
    // The caller's. These are zero in a new pair, and last as long as the pair does.
    uint32_t flags;
    struct Contact *contact; // released with free() when the pair ends
} Pair;

typedef enum {
    PROXY_MOVING,
    PROXY_FIXED, // it pairs only with moving bodies
    PROXY_PLANE, // fixed, and too large for a reach
} ProxyKind;

typedef struct {
    Reach reach;    // REACH_NOWHERE for a body that is absent
    uint32_t place; // in the tree
} Proxy;

typedef struct {
    uint32_t body;
    Vec3 point, normal;
} ProxyPlane;

// What a search of some of the tree's leaves found.
typedef struct {
    Indices leaves, bodies; // the latter two by two
    size_t tests;
} PairSearch;

// A zeroed BroadPhase is empty. Add every body in order, set the proxies' reaches, then rebuild.
typedef struct {
    ARRAY(Proxy) proxies;
    Bytes kinds;         // a ProxyKind for each body
    Indices first_pairs; // by body
    ARRAY(ProxyPlane) planes;
    ARRAY(Pair) pairs, old_pairs;
    ReachTree tree;
    ARRAY(PairSearch) searches;
    Indices leaves, found;
    size_t moves;                      // since the last rebuild
    size_t tests_when_sorted, wastage; // what the tree's order has cost since, in tests
} BroadPhase;

void broad_phase_add(BroadPhase *broad, const Collider *collider, bool fixed);

// Pairs are renumbered.
void broad_phase_rebuild(BroadPhase *broad, Cpu cpu);

// Leaves in `found` the bodies whose reaches meet this one.
void broad_phase_find(BroadPhase *broad, const Reach *reach);

// New pairs go at the end of `pairs`, which may move in memory.
void broad_phase_move(BroadPhase *broad, uint32_t body, Reach reach);

void broad_phase_free(BroadPhase *broad);

static inline uint32_t pair_other(const Pair *pair, uint32_t body) {
    return pair->a == body ? pair->b : pair->a;
}

static inline uint32_t pair_next(const Pair *pair, uint32_t body) {
    return pair->a == body ? pair->next_a : pair->next_b;
}

#define FOR_EACH_PAIR_OF(index, broad, body)                                                       \
    for (uint32_t index = (broad)->first_pairs.items[body]; (index) != NO_PAIR;                    \
         (index) = pair_next(&(broad)->pairs.items[index], body))
