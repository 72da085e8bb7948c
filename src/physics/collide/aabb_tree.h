// A tree over bodies' reaches, with sixteen branches at each node. It has no links: sixteen
// neighbours in `order` make a leaf, sixteen leaves make a node, and so on. So it is quick to fill
// anew, and only now and then has to be sorted again.
#pragma once

#include "core/base/cpu.h"
#include "physics/collide/fat_aabb.h"

enum { REACH_TREE_MAX_LEVELS = 8 };

// A zeroed tree is empty. Push the bodies onto `order`, sort, set every leaf, then join.
typedef struct {
    Indices order; // of bodies; a body's place is its index here
    int levels;
    ReachFan *fans[REACH_TREE_MAX_LEVELS]; // by level, from the leaves up
    size_t fan_count[REACH_TREE_MAX_LEVELS];
    Bytes memory;
    MeetKernel *meet;
} ReachTree;

typedef const Reach *ReachOf(const void *context, uint32_t body);

// Changes `order` so that neighbours in it are neighbours in space.
void reach_tree_sort(ReachTree *tree, Cpu cpu, ReachOf *reach_of, const void *context);

void reach_tree_fill(ReachTree *tree, Cpu cpu, ReachOf *reach_of, const void *context);

// Changes one reach. The nodes above it grow as needed, and never shrink.
void reach_tree_set(ReachTree *tree, uint32_t place, const Reach *reach);

// The box round a leaf.
Reach reach_tree_leaf_bounds(const ReachTree *tree, uint32_t leaf);

// Replaces the contents of `leaves` with those, from `first` on, whose boxes meet the reach.
void reach_tree_find_leaves(const ReachTree *tree, const Reach *reach, uint32_t first,
                            Indices *leaves);

void reach_tree_free(ReachTree *tree);
