// Morton order, for building a linear BVH (Lauterbach et al., "Fast BVH construction on GPUs",
// 2009).
#pragma once

#include "core/geom/bvh_split.h"

// Sorts the items by the Morton codes of their centroids, and returns those. Release them with
// free().
uint32_t *bvh_morton_sort(Bvh *bvh, Pool *pool);

// Like bvh_split, at the highest bit in which the range's first and last codes differ, as they
// must. It moves no item, and gives the sides no centroids.
uint16_t bvh_morton_split(const uint32_t *codes, const BvhRange *range, BvhRange sides[2]);
