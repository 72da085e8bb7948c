// AABBs in SIMD registers, for building and refitting BVHs.
#pragma once

#include "core/geom/bvh.h"

// x, y, z and padding.
typedef float BvhVector __attribute__((vector_size(4 * sizeof(float))));

typedef struct {
    BvhVector min, max;
} BvhBounds;

#define BVH_BOUNDS_EMPTY                                                                           \
    ((BvhBounds){{FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX}})

static inline BvhBounds bvh_bounds_union(BvhBounds a, BvhBounds b) {
    BvhBounds both;
    for (int k = 0; k < 4; k++)
        both.min[k] = a.min[k] < b.min[k] ? a.min[k] : b.min[k];
    for (int k = 0; k < 4; k++)
        both.max[k] = a.max[k] > b.max[k] ? a.max[k] : b.max[k];
    return both;
}

static inline BvhBounds bvh_bounds_load(const Aabb *box) {
    BvhVector first, last;
    memcpy(&first, box, sizeof first);
    memcpy(&last, (const char *)(box + 1) - sizeof last, sizeof last);
    return (BvhBounds){first, __builtin_shufflevector(last, last, 1, 2, 3, 3)};
}

static inline void bvh_bounds_store(BvhBounds bounds, Aabb *box) {
    memcpy(box->min, &bounds.min, sizeof box->min);
    memcpy(box->max, &bounds.max, sizeof box->max);
}
