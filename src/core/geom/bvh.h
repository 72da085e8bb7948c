// Bounding volume hierarchy (BVH): a binary tree of AABBs, for ray tracing and collision queries.
#pragma once

#include "core/base/memory.h"
#include "core/base/pool.h"
#include "core/geom/aabb3d.h"

#include <float.h>

enum { BVH_MAX_DEPTH = 80 };

// An axis-aligned bounding box in floats.
typedef struct {
    float min[3], max[3];
} Aabb;

// Rounds down (-1) or up (1). The limit keeps areas finite, whatever a runaway body does.
static inline float aabb_round(double bound, double direction) {
    if (!(fabs(bound) <= 1e14))
        bound = bound > 0 ? 1e14 : -1e14;
    return (float)(bound + fabs(bound) * (direction * FLT_EPSILON));
}

// Rounds outward.
static inline Aabb aabb_from_aabb3d(Aabb3d bounds) {
    Vec3 low = bounds.min, high = bounds.max;
    return (Aabb){{aabb_round(low.x, -1), aabb_round(low.y, -1), aabb_round(low.z, -1)},
                  {aabb_round(high.x, 1), aabb_round(high.y, 1), aabb_round(high.z, 1)}};
}

static inline Aabb3d aabb_to_aabb3d(const Aabb *box) {
    return (Aabb3d){{box->min[0], box->min[1], box->min[2]},
                    {box->max[0], box->max[1], box->max[2]}};
}

static inline Aabb aabb_union(Aabb a, Aabb b) {
    for (int axis = 0; axis < 3; axis++) {
        a.min[axis] = a.min[axis] < b.min[axis] ? a.min[axis] : b.min[axis];
        a.max[axis] = a.max[axis] > b.max[axis] ? a.max[axis] : b.max[axis];
    }
    return a;
}

static inline float aabb_half_area(Aabb box) {
    float x = box.max[0] - box.min[0], y = box.max[1] - box.min[1], z = box.max[2] - box.min[2];
    return x * y + y * z + z * x;
}

static inline bool aabb_overlap(const Aabb *a, const Aabb *b) {
    bool separated = false;
    for (int axis = 0; axis < 3; axis++)
        separated |= (a->min[axis] > b->max[axis]) | (a->max[axis] < b->min[axis]);
    return !separated;
}

typedef struct {
    Aabb box;
    uint32_t id; // the caller's
} BvhItem;

typedef struct {
    Aabb box;
    uint32_t first; // a leaf's first item, or the first of an interior node's two adjacent children
    uint16_t count; // a leaf's items; 0 for an interior node
    uint16_t axis;  // the split axis, along which the first child is the lower
} BvhNode;

// A zeroed Bvh is empty. Fill `items`, then build; building again reuses the memory.
typedef struct {
    ARRAY(BvhItem) items;
    ARRAY(BvhNode) nodes; // the root is first
} Bvh;

// Reorders the items so that each leaf's are adjacent. Children come after their parents.
void bvh_build_parallel(Pool *pool, Bvh *bvh, unsigned leaf_size);
static inline void bvh_build(Bvh *bvh, unsigned leaf_size) {
    bvh_build_parallel(NULL, bvh, leaf_size);
}

// Several times quicker, by Morton order. The tree is as good only for a crowd of like items.
void bvh_build_linear(Pool *pool, Bvh *bvh, unsigned leaf_size);

// Replaces the contents of `ids` with those of the items that overlap the box.
void bvh_query(const Bvh *bvh, const Aabb *box, Indices *ids);

// Updates the nodes' boxes after the items' have changed.
void bvh_refit(Bvh *bvh);

void bvh_free(Bvh *bvh);
