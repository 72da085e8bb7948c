// Refit and traversal of the broad phase's AABB tree.
#include "physics/collide/aabb_tree.h"

#include <float.h>

DECLARE_KERNEL(OverlapKernel, aabb_overlap16);

enum { LEAVES_PER_TASK = 128 };

// Rounds outward.
static Aabb enclosing_aabb(const FatAabb *aabb) {
    Aabb box;
    for (int axis = 0; axis < 3; axis++) {
        float low = aabb->core.min[axis] - aabb->radius;
        float high = aabb->core.max[axis] + aabb->radius;
        box.min[axis] = low - fabsf(low) * FLT_EPSILON;
        box.max[axis] = high + fabsf(high) * FLT_EPSILON;
    }
    return box;
}

static FatAabb node_bounds(const FatAabbNode *node) {
    FatAabb bounds = FAT_AABB_EMPTY;
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < NODE_WIDTH; k++) {
            float low = node->min[axis][k] - node->radius[k],
                  high = node->max[axis][k] + node->radius[k];
            bounds.core.min[axis] = low < bounds.core.min[axis] ? low : bounds.core.min[axis];
            bounds.core.max[axis] = high > bounds.core.max[axis] ? high : bounds.core.max[axis];
        }
    }
    return (FatAabb){enclosing_aabb(&bounds), 0};
}

// There are at least two levels, so that every leaf has a box.
static void allocate_levels(AabbTree *tree) {
    size_t count = tree->order.count, total = 0;
    for (tree->levels = 0; count > 1 || tree->levels < 2; tree->levels++) {
        count = tree->node_count[tree->levels] = count ? pool_range_count(count, NODE_WIDTH) : 1;
        total += count;
    }
    FatAabbNode *nodes = bytes_reserve_aligned(&tree->memory, total * sizeof *nodes);
    for (int level = 0; level < tree->levels; nodes += tree->node_count[level++]) {
        tree->nodes[level] = nodes;
        for (unsigned k = 0; k < NODE_WIDTH; k++)
            aabb_node_set(&nodes[tree->node_count[level] - 1], k, &FAT_AABB_EMPTY);
    }
}

static void set_bounds(AabbTree *tree, int level, size_t node) {
    FatAabb bounds = node_bounds(&tree->nodes[level][node]);
    aabb_node_set(&tree->nodes[level + 1][node / NODE_WIDTH], node % NODE_WIDTH, &bounds);
}

typedef struct {
    AabbTree *tree;
    FatAabbGetter *get_aabb;
    const void *context;
} RefitJob;

static void refit_leaves(void *context, PoolRange range) {
    const RefitJob *job = context;
    AabbTree *tree = job->tree;
    for (size_t leaf = range.first; leaf < range.end; leaf++) {
        for (size_t slot = leaf * NODE_WIDTH;
             slot < (leaf + 1) * NODE_WIDTH && slot < tree->order.count; slot++)
            aabb_node_set(&tree->nodes[0][leaf], slot % NODE_WIDTH,
                          job->get_aabb(job->context, tree->order.items[slot]));
        set_bounds(tree, 0, leaf);
    }
}

void aabb_tree_refit(AabbTree *tree, Cpu cpu, FatAabbGetter *get_aabb, const void *context) {
    tree->overlap = aabb_overlap16[cpu.isa];
    allocate_levels(tree);
    pool_run_ranges(cpu.pool, tree->node_count[0], LEAVES_PER_TASK, refit_leaves,
                    &(RefitJob){tree, get_aabb, context});
    for (int level = 1; level + 1 < tree->levels; level++)
        for (size_t node = 0; node < tree->node_count[level]; node++)
            set_bounds(tree, level, node);
}

void aabb_tree_set(AabbTree *tree, uint32_t slot, const FatAabb *aabb) {
    aabb_node_set(&tree->nodes[0][slot / NODE_WIDTH], slot % NODE_WIDTH, aabb);
    Aabb box = enclosing_aabb(aabb);
    for (int level = 1; level < tree->levels; level++) {
        slot /= NODE_WIDTH;
        FatAabbNode *node = &tree->nodes[level][slot / NODE_WIDTH];
        aabb_node_set(node, slot % NODE_WIDTH,
                      &(FatAabb){aabb_union(box, aabb_node_get(node, slot % NODE_WIDTH).core), 0});
    }
}

FatAabb aabb_tree_leaf_bounds(const AabbTree *tree, uint32_t leaf) {
    return aabb_node_get(&tree->nodes[1][leaf / NODE_WIDTH], leaf % NODE_WIDTH);
}

static void traverse(const AabbTree *tree, const FatAabb *aabb, uint32_t first, int level,
                     uint32_t node, Indices *leaves) {
    unsigned bits = tree->overlap(&tree->nodes[level][node], aabb);
    uint32_t first_child = first >> 4 * (level - 1);
    if (first_child / NODE_WIDTH == node)
        bits &= ~0U << first_child % NODE_WIDTH;
    if (level == 1) {
        ARRAY_RESERVE(*leaves, leaves->count + NODE_WIDTH);
        FOR_EACH_BIT(k, bits) { leaves->items[leaves->count++] = node * NODE_WIDTH + k; }
    } else {
        FOR_EACH_BIT(k, bits) {
            traverse(tree, aabb, first, level - 1, node * NODE_WIDTH + k, leaves);
        }
    }
}

void aabb_tree_query_leaves(const AabbTree *tree, const FatAabb *aabb, uint32_t first,
                            Indices *leaves) {
    leaves->count = 0;
    traverse(tree, aabb, first, tree->levels - 1, 0, leaves);
}

void aabb_tree_free(AabbTree *tree) {
    free(tree->order.items);
    free(tree->memory.items);
    *tree = (AabbTree){0};
}
