// A bounding volume hierarchy over anything that has a box: rays' targets, or colliding bodies.
#pragma once

#include "core/base/memory.h"
#include "core/base/pool.h"
#include "core/geom/shape.h"

enum { BVH_MAX_DEPTH = 80 };

// A Aabb3d in floats.
typedef struct {
    float min[3], max[3];
} Aabb;

// Rounds outward.
Aabb aabb_from_aabb3d(Aabb3d region);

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
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |= (a->min[axis] > b->max[axis]) | (a->max[axis] < b->min[axis]);
    return !apart;
}

typedef struct {
    Aabb box;
    uint32_t id; // the caller's
} BvhItem;

typedef struct {
    Aabb box;
    uint32_t first; // a leaf's first item, or the first of a branch's two adjacent children
    uint16_t count; // a leaf's items; 0 for a branch
    uint16_t axis;  // along which a branch's first child is the lower
} BvhNode;

// A zeroed Bvh is empty. Fill `items`, then build; building again reuses the memory.
typedef struct {
    ARRAY(BvhItem) items;
    ARRAY(BvhNode) nodes; // the root is first
} Bvh;

// Reorders the items so that each leaf's are adjacent. Children come after their parents.
void bvh_build_on(Pool *pool, Bvh *bvh, unsigned leaf_items);
static inline void bvh_build(Bvh *bvh, unsigned leaf_items) { bvh_build_on(NULL, bvh, leaf_items); }

// Replaces the contents of `ids` with those of the items that overlap the box.
void bvh_query(const Bvh *bvh, const Aabb *box, Indices *ids);

// Sets the nodes' boxes again, after the items' have changed.
void bvh_refit(Bvh *bvh);

void bvh_free(Bvh *bvh);
