// Fat AABB: a bound on the space that a body may come to occupy. It is a box inflated by a radius,
// which fits a sphere, a swept sphere and a box alike.
#pragma once

#include "core/base/memory.h"
#include "core/geom/bvh.h"

typedef struct {
    Aabb core;
    float radius;
} FatAabb;

// It overlaps nothing, and its squared distance from anything is finite.
#define FAT_AABB_EMPTY ((FatAabb){{{1e18f, 1e18f, 1e18f}, {-1e18f, -1e18f, -1e18f}}, 0})

// Rounds outward, by enough to cover the rounding in an overlap test.
static inline FatAabb fat_aabb_make(Aabb3d core, double radius) {
    return (FatAabb){aabb_from_aabb3d(core), (float)scalar_min(radius * (1 + 1e-6), 1e14)};
}

// The same as vec3_max with 0, for which compilers emit branches.
static inline Vec3 vec3_positive_part(Vec3 v) { return vec3_scale(vec3_add(v, vec3_abs(v)), 0.5); }

static inline bool fat_aabb_contains(const FatAabb *aabb, Aabb3d core, double radius) {
    const float *min = aabb->core.min, *max = aabb->core.max;
    Vec3 excess = vec3_positive_part(vec3_max(vec3_sub((Vec3){min[0], min[1], min[2]}, core.min),
                                              vec3_sub(core.max, (Vec3){max[0], max[1], max[2]})));
    double slack = aabb->radius * (1 - 5e-7) - radius;
    return slack >= 0 && vec3_dot(excess, excess) <= slack * slack;
}

enum { NODE_WIDTH = 16 };

// Sixteen fat AABBs in SoA layout, to be tested at once.
typedef struct {
    float min[3][NODE_WIDTH], max[3][NODE_WIDTH], radius[NODE_WIDTH];
} FatAabbNode;

static inline FatAabb aabb_node_get(const FatAabbNode *node, unsigned k) {
    return (FatAabb){{{node->min[0][k], node->min[1][k], node->min[2][k]},
                      {node->max[0][k], node->max[1][k], node->max[2][k]}},
                     node->radius[k]};
}

static inline void aabb_node_set(FatAabbNode *node, unsigned k, const FatAabb *aabb) {
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        node->min[axis][k] = aabb->core.min[axis];
        node->max[axis][k] = aabb->core.max[axis];
    }
    node->radius[k] = aabb->radius;
}

// Bit k is set if the AABB overlaps the node's child k. The node must start on a cache line.
typedef unsigned OverlapKernel(const FatAabbNode *node, const FatAabb *aabb);

typedef struct {
    uint32_t a, b;
} IndexPair;

typedef ARRAY(IndexPair) IndexPairs;

// Appends the slots of each two AABBs that overlap, one in the leaf and one in any of the others,
// which may include itself. `parents` holds the leaves' bounds. Returns how many tests it took.
typedef size_t LeafPairsKernel(const FatAabbNode *leaves, const FatAabbNode *parents, uint32_t leaf,
                               Indices others, IndexPairs *pairs);

#define FOR_EACH_BIT(k, bits)                                                                      \
    for (unsigned k##_left = (bits), k; k##_left && ((k) = (unsigned)__builtin_ctz(k##_left), 1);  \
         k##_left &= k##_left - 1)
