// Refit and traversal of the broad phase's AABB tree.
#include "physics/collide/aabb_tree.h"

#include <float.h>

DECLARE_KERNEL(OverlapKernel, aabb_overlap16);
DECLARE_KERNEL(LeafPairsKernel, aabb_leaf_pairs);

enum { LEAVES_PER_TASK = 128, PREFETCH_DISTANCE = 48 };

// Rounds outward.
static Aabb enclosing_aabb(const FatAabb *aabb) {
    Aabb box;
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        float low = aabb->core.min[axis] - aabb->radius;
        float high = aabb->core.max[axis] + aabb->radius;
        box.min[axis] = low - fabsf(low) * FLT_EPSILON;
        box.max[axis] = high + fabsf(high) * FLT_EPSILON;
    }
    return box;
}

static inline float lower(float a, float b) { return a < b ? a : b; }
static inline float higher(float a, float b) { return a > b ? a : b; }

static FatAabb node_bounds(const FatAabbNode *node) {
    enum { GROUP = 4 }; // of running extremes, so that the compiler can vectorise
    FatAabb bounds = FAT_AABB_EMPTY;
    UNROLLED for (int axis = 0; axis < 3; axis++) {
        float lows[GROUP], highs[GROUP];
        for (int k = 0; k < GROUP; k++)
            highs[k] = -(lows[k] = bounds.core.min[axis]);
        UNROLLED for (int first = 0; first < NODE_WIDTH; first += GROUP) {
            for (int k = 0; k < GROUP; k++) {
                lows[k] = lower(node->min[axis][first + k] - node->radius[first + k], lows[k]);
                highs[k] = higher(node->max[axis][first + k] + node->radius[first + k], highs[k]);
            }
        }
        bounds.core.min[axis] = lower(lower(lows[0], lows[1]), lower(lows[2], lows[3]));
        bounds.core.max[axis] = higher(higher(highs[0], highs[1]), higher(highs[2], highs[3]));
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
    const Proxy *proxies;
} RefitJob;

static void refit_leaves(void *context, PoolRange range) {
    const RefitJob *job = context;
    AabbTree *tree = job->tree;
    const uint32_t *order = tree->order.items;
    size_t count = tree->order.count;
    for (size_t leaf = range.first; leaf < range.end; leaf++) {
        for (size_t slot = leaf * NODE_WIDTH; slot < (leaf + 1) * NODE_WIDTH && slot < count;
             slot++) {
            if (slot + PREFETCH_DISTANCE < count) {
                const Proxy *later = &job->proxies[order[slot + PREFETCH_DISTANCE]];
                prefetch(later);
                prefetch(&later->aabb.radius);
            }
            aabb_node_set(&tree->nodes[0][leaf], slot % NODE_WIDTH,
                          &job->proxies[order[slot]].aabb);
        }
        set_bounds(tree, 0, leaf);
    }
}

void aabb_tree_refit(AabbTree *tree, Cpu cpu, const Proxy *proxies) {
    tree->overlap = aabb_overlap16[cpu.isa];
    tree->leaf_pairs = aabb_leaf_pairs[cpu.isa];
    allocate_levels(tree);
    pool_run_ranges(cpu.pool, tree->node_count[0], LEAVES_PER_TASK, refit_leaves,
                    &(RefitJob){tree, proxies});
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
