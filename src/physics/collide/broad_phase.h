// Broad phase: a persistent list of the pairs of bodies whose fat AABBs overlap.
//
// While a body stays inside its fat AABB, the list holds every pair that it could touch. A body
// that leaves it gets a new one, and any new pairs, at once, even in mid-step. Now and then the
// whole list is rebuilt.
#pragma once

#include "physics/collide/aabb_tree.h"
#include "physics/collide/narrow_phase.h"

#define NO_PAIR UINT32_MAX

typedef struct {
    uint32_t a, b;           // a < b
    uint32_t next_a, next_b; // next in each body's pair list
    // Solver data. It is zero in a new pair, and persists as long as the pair does.
    uint32_t flags, stamp;
    float clearance;
    SeparationCache cache;
    struct Contact *contact; // it keeps the pair in the list; released with free()
} Pair;

typedef struct {
    uint32_t first, count;
} PairList;

typedef enum {
    PROXY_MOVING,
    PROXY_FIXED, // it pairs only with moving bodies
    PROXY_PLANE, // fixed and unbounded, so not in the tree
} ProxyKind;

typedef struct {
    uint32_t body;
    Vec3 point, normal;
} ProxyPlane;

// One task's output from querying a range of leaves.
typedef struct {
    Indices leaves;
    IndexPairs pairs; // of bodies
    size_t tests;
} PairQuery;

// A zeroed BroadPhase is empty. Add every body in order, set the proxies' AABBs, then rebuild.
typedef struct {
    ARRAY(Proxy) proxies;
    Bytes kinds;                // a ProxyKind for each body
    ARRAY(PairList) pair_lists; // by body
    ARRAY(ProxyPlane) planes;
    ARRAY(Pair) pairs, old_pairs;
    AabbTree tree;
    ARRAY(PairQuery) queries;
    Indices leaves, found;
    Bytes is_paired;                        // scratch, by body
    bool only_with_fixed;                   // moving bodies do not pair with each other
    size_t moves;                           // since the last rebuild
    size_t tests_when_sorted, excess_tests; // overlap tests: after the last sort, and extra since
} BroadPhase;

// A plane that is driven pairs with every moving body.
void broad_phase_add(BroadPhase *broad_phase, const Collider *collider, bool fixed, bool driven);

// Inserts moving bodies with empty AABBs before `first`, from which on there are only planes, and
// rebuilds.
void broad_phase_insert(BroadPhase *broad_phase, uint32_t first, uint32_t count, Cpu cpu);

// NULL if the two are no pair.
Pair *broad_phase_find_pair(const BroadPhase *broad_phase, uint32_t a, uint32_t b);

// Pairs are renumbered.
void broad_phase_rebuild(BroadPhase *broad_phase, Cpu cpu);

// Leaves in `found` the bodies whose fat AABBs overlap this one.
void broad_phase_query(BroadPhase *broad_phase, const FatAabb *aabb);

// New pairs go at the end of `pairs`, which may move in memory.
void broad_phase_move_proxy(BroadPhase *broad_phase, uint32_t body, FatAabb aabb);

void broad_phase_free(BroadPhase *broad_phase);

static inline uint32_t pair_other(const Pair *pair, uint32_t body) {
    return pair->a ^ pair->b ^ body;
}

// With no branch, since it would be mispredicted half the time.
static inline uint32_t pair_next(const Pair *pair, uint32_t body) {
    return pair->next_a ^ ((pair->next_a ^ pair->next_b) & (0U - (pair->a != body)));
}

#define FOR_EACH_PAIR_OF(index, broad_phase, body)                                                 \
    for (uint32_t index = (broad_phase)->pair_lists.items[body].first; (index) != NO_PAIR;         \
         (index) = pair_next(&(broad_phase)->pairs.items[index], body))
