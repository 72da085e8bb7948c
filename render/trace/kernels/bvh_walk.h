// Depth-first walk of a binary BVH, for queries that need its nodes in no particular order.
#pragma once

#include "core/geom/bvh.h"
#include "render/base/kernels/kernel.h"

typedef struct {
    const BvhNode *nodes, *stack[BVH_MAX_DEPTH + 2];
    int top;
} BvhWalk;

KERNEL_INLINE void bvh_walk_begin(BvhWalk *walk, const Bvh *bvh) {
    walk->nodes = walk->stack[0] = bvh->nodes.items;
    walk->top = bvh->items.count > 0;
}

// NULL at the end.
KERNEL_INLINE const BvhNode *bvh_walk_next(BvhWalk *walk) {
    return walk->top ? walk->stack[--walk->top] : NULL;
}

// Queues the node's children so that the nearer comes first; see direction_signs.
KERNEL_INLINE void bvh_walk_descend_in_order(BvhWalk *walk, const BvhNode *node, unsigned signs) {
    if (node->count)
        return;
    unsigned near_child = signs >> node->axis & 1;
    walk->stack[walk->top++] = &walk->nodes[node->first + (near_child ^ 1)];
    walk->stack[walk->top++] = &walk->nodes[node->first + near_child];
}

// Queues the node's children, unless it is a leaf.
KERNEL_INLINE void bvh_walk_descend(BvhWalk *walk, const BvhNode *node) {
    if (node->count)
        return;
    walk->stack[walk->top++] = &walk->nodes[node->first];
    walk->stack[walk->top++] = &walk->nodes[node->first + 1];
}
