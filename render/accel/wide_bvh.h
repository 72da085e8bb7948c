// 16-wide BVH: one ray tests all children of a node at once. It serves incoherent rays, which gain
// nothing from packet traversal of a binary BVH.
#pragma once

#include "core/geom/bvh.h"
#include "render/base/aligned_array.h"

enum { WIDE_CHILDREN = 16 };

// A child is another node's index, or the complement of an item's id. An unused child's AABB lies
// beyond every ray's t_max.
typedef struct {
    float min[3][WIDE_CHILDREN], max[3][WIDE_CHILDREN];
    int32_t children[WIDE_CHILDREN];
} WideBvhNode;

// A zeroed WideBvh is empty. Building again reuses its memory.
typedef struct {
    ALIGNED_ARRAY(WideBvhNode) nodes; // the root is first
    float first_range;                // about the mean free path of a ray among the items, m
    Indices sizes, members;           // scratch
} WideBvh;

void wide_bvh_build(WideBvh *wide, const Bvh *binary, Pool *pool);
// Takes the topology of `original`, which was built from a BVH that `binary` is a refitted copy of.
void wide_bvh_refit(WideBvh *wide, const WideBvh *original, const Bvh *binary);

void wide_bvh_free(WideBvh *wide);
