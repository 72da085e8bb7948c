// A tree whose nodes have up to sixteen children, which one ray tests all at once. It serves rays
// that have scattered, and would gain nothing by walking a binary tree together.
#pragma once

#include "core/geom/bvh.h"
#include "render/aligned_array.h"

enum { WIDE_CHILDREN = 16 };

// A child is another node's index, or the complement of an item's id. The box of a child that is
// missing lies beyond every ray's reach.
typedef struct {
    float min[3][WIDE_CHILDREN], max[3][WIDE_CHILDREN];
    int32_t children[WIDE_CHILDREN];
} WideNode;

// A zeroed WideTree is empty. Building again reuses its memory.
typedef struct {
    RECORDS(WideNode) nodes; // the root is first
    float first_stride;      // about how far a ray goes among the items before it hits one, m
    Indices sizes, members;  // scratch
} WideTree;

void wide_tree_build(WideTree *wide, const Bvh *binary, Pool *pool);
void wide_tree_free(WideTree *wide);
