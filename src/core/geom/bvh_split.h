// One step of building a BVH: partitioning a range of items in two.
#pragma once

#include "core/geom/bvh.h"

// x, y, z and padding, so that the compiler can use SIMD.
typedef float BvhVector __attribute__((vector_size(4 * sizeof(float))));

typedef struct {
    BvhVector min, max;
} BvhBounds;

typedef struct {
    BvhBounds centroids; // bounds of twice the items' centroids
    uint32_t first, count, depth;
} BvhRange;

BvhRange bvh_range(const BvhItem *items, uint32_t first, uint32_t count, uint32_t depth);

// Reorders the range's items, of which there are at least two, into two sides that are not empty.
// Returns the axis along which the first side is the lower.
uint16_t bvh_split(BvhItem *items, const BvhRange *range, BvhRange sides[2]);
