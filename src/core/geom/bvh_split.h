// One step of building a BVH: partitioning a range of items in two.
#pragma once

#include "core/geom/bvh_bounds.h"

typedef struct {
    BvhBounds centroids; // bounds of twice the items' centroids
    uint32_t first, count, depth;
    bool has_centroids;
} BvhRange;

BvhRange bvh_range(const BvhItem *items, uint32_t first, uint32_t count, uint32_t depth);

// Reorders the range's items, of which there are at least two, into two sides that are not empty.
// Returns the axis along which the first side is the lower.
uint16_t bvh_split(BvhItem *items, const BvhRange *range, BvhRange sides[2]);
