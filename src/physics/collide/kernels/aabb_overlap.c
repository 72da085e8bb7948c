// SIMD overlap test of one fat AABB against sixteen. It is compiled once for each instruction set.
#include "core/base/cpu.h"
#include "core/math/real.h"
#include "physics/collide/fat_aabb.h"

OverlapKernel KERNEL_VARIANT(aabb_overlap16);

unsigned KERNEL_VARIANT(aabb_overlap16)(const FatAabbNode *node, const FatAabb *aabb) {
    unsigned bits = 0;
    for (unsigned first = 0; first < NODE_WIDTH; first += LANES) {
        Real distance_squared = real_splat(0);
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            Real above = real_load(&node->min[axis][first]) - aabb->core.max[axis];
            Real below = aabb->core.min[axis] - real_load(&node->max[axis][first]);
            Real distance = real_max(real_max(above, below), real_splat(0));
            distance_squared += distance * distance;
        }
        Real radius = real_load(&node->radius[first]) + aabb->radius;
        bits |= mask_bits(real_less_equal(distance_squared, radius * radius)) << first;
    }
    return bits;
}
