// Implicit 16-wide BVH over fat AABBs, for the broad phase. It has no child pointers: 16 neighbours
// in `order` make a leaf, 16 leaves make a node, and so on. So a refit is quick, and a full rebuild
// is only needed now and then.
#pragma once

#include "core/base/cpu.h"
#include "physics/collide/fat_aabb.h"

enum { AABB_TREE_MAX_LEVELS = 8 };

// A zeroed tree is empty. Push the bodies onto `order`, sort, then refit.
typedef struct {
    Indices order; // of bodies; a body's slot is its index here
    int levels;
    FatAabbNode *nodes[AABB_TREE_MAX_LEVELS]; // by level, from the leaves up
    size_t node_count[AABB_TREE_MAX_LEVELS];
    Bytes memory;
    OverlapKernel *overlap;
    LeafPairsKernel *leaf_pairs;
} AabbTree;

// A body's entry. An array of them is indexed by body.
typedef struct {
    FatAabb aabb; // FAT_AABB_EMPTY for a body that is absent
    uint32_t slot;
} Proxy;

// Reorders `order` so that neighbours in it are neighbours in space, and sets the slots.
void aabb_tree_sort(AabbTree *tree, Cpu cpu, Proxy *proxies);

void aabb_tree_refit(AabbTree *tree, Cpu cpu, const Proxy *proxies);

// Updates one body's AABB. Its ancestors grow as needed, and never shrink.
void aabb_tree_set(AabbTree *tree, uint32_t slot, const FatAabb *aabb);

FatAabb aabb_tree_leaf_bounds(const AabbTree *tree, uint32_t leaf);

// Replaces the contents of `leaves` with those, from `first` on, that overlap the AABB.
void aabb_tree_query_leaves(const AabbTree *tree, const FatAabb *aabb, uint32_t first,
                            Indices *leaves);

void aabb_tree_free(AabbTree *tree);
