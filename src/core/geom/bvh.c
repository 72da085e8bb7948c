// Top-down BVH construction, overlap query and refit. The same items give the same tree, node for
// node, on any number of threads.
#include "core/geom/bvh.h"

#include "core/geom/bvh_morton.h"

#include <float.h>

enum {
    MIN_PARALLEL_ITEMS = 4096,
    // A tree is cut into about this many subtrees per thread, since they differ in size.
    SUBTREES_PER_THREAD = 8,
};

static BvhBounds children_bounds(const BvhNode *nodes, uint32_t first) {
    return bvh_bounds_union(bvh_bounds_load(&nodes[first].box),
                            bvh_bounds_load(&nodes[first + 1].box));
}

static BvhBounds leaf_bounds(const BvhItem *items, uint32_t count) {
    BvhBounds bounds = bvh_bounds_load(&items->box);
    for (uint32_t i = 1; i < count; i++)
        bounds = bvh_bounds_union(bounds, bvh_bounds_load(&items[i].box));
    return bounds;
}

static BvhBounds set_node(BvhNode *node, BvhBounds bounds, uint32_t first, uint32_t count,
                          uint16_t axis) {
    bvh_bounds_store(bounds, &node->box);
    node->first = first;
    node->count = (uint16_t)count;
    node->axis = axis;
    return bounds;
}

typedef struct {
    BvhItem *items;
    const uint32_t *codes; // the items' Morton codes, if they are sorted by them
    unsigned leaf_size;
    BvhNode *nodes;
    uint32_t node_count;
} BvhBuilder;

// Items with equal codes, as in a crowd with one far outlier, are left to the SAH.
static uint16_t split(const BvhBuilder *builder, const BvhRange *range, BvhRange sides[2]) {
    const uint32_t *codes = builder->codes;
    if (!codes || range->has_centroids)
        return bvh_split(builder->items, range, sides);
    if (codes[range->first] != codes[range->first + range->count - 1])
        return bvh_morton_split(codes, range, sides);
    BvhRange measured = bvh_range(builder->items, range->first, range->count, range->depth);
    return bvh_split(builder->items, &measured, sides);
}

// An interior node's children are added first, then the lower one's subtree, then the upper one's.
static BvhBounds build_node(BvhBuilder *builder, const BvhRange *range, uint32_t node) {
    if (range->count <= builder->leaf_size)
        return set_node(&builder->nodes[node],
                        leaf_bounds(builder->items + range->first, range->count), range->first,
                        range->count, 0);
    BvhRange sides[2];
    uint16_t axis = split(builder, range, sides);
    uint32_t child = builder->node_count;
    builder->node_count += 2;
    BvhBounds lower = build_node(builder, &sides[0], child);
    BvhBounds upper = build_node(builder, &sides[1], child + 1);
    return set_node(&builder->nodes[node], bvh_bounds_union(lower, upper), child, 0, axis);
}

// A large one is split into two more. A small one is built on its own, and attached afterwards.
typedef struct {
    BvhRange range, sides[2];
    uint16_t axis;
    size_t first_child; // among the subtrees
    BvhBuilder local;   // with no nodes if it is large
} Subtree;

typedef struct {
    BvhBuilder *whole;
    size_t max_serial_items;
    ARRAY(Subtree) subtrees;
    size_t level_start;
} ParallelBuild;

static void build_subtree(void *context, size_t index) {
    const ParallelBuild *build = context;
    const BvhBuilder *whole = build->whole;
    Subtree *subtree = &build->subtrees.items[build->level_start + index];
    if (subtree->range.count > build->max_serial_items) {
        subtree->axis = split(whole, &subtree->range, subtree->sides);
        return;
    }
    BvhNode *nodes = memory_require(malloc(2 * sizeof *nodes * subtree->range.count));
    BvhBuilder local = {whole->items, whole->codes, whole->leaf_size, nodes, 1};
    build_node(&local, &subtree->range, 0);
    subtree->local = local;
}

// Numbers the nodes as build_node would.
static void attach_subtree(BvhBuilder *whole, const Subtree *subtrees, const Subtree *subtree,
                           uint32_t node) {
    uint32_t child = whole->node_count;
    if (!subtree->local.nodes) {
        whole->node_count += 2;
        for (uint32_t side = 0; side < 2; side++)
            attach_subtree(whole, subtrees, &subtrees[subtree->first_child + side], child + side);
        set_node(&whole->nodes[node], children_bounds(whole->nodes, child), child, 0,
                 subtree->axis);
        return;
    }
    for (uint32_t i = 0; i < subtree->local.node_count; i++) {
        BvhNode moved = subtree->local.nodes[i];
        moved.first += moved.count ? 0 : child - 1;
        whole->nodes[i ? whole->node_count++ : node] = moved;
    }
    free(subtree->local.nodes);
}

static void build_parallel(BvhBuilder *whole, BvhRange all, Pool *pool) {
    size_t per_subtree = all.count / (SUBTREES_PER_THREAD * (size_t)pool_threads(pool));
    ParallelBuild build = {whole, per_subtree + MIN_PARALLEL_ITEMS / SUBTREES_PER_THREAD +
                                      whole->leaf_size};
    ARRAY_PUSH(build.subtrees, (Subtree){all});
    while (build.level_start < build.subtrees.count) {
        size_t end = build.subtrees.count;
        pool_run(pool, end - build.level_start, build_subtree, &build);
        for (; build.level_start < end; build.level_start++) {
            build.subtrees.items[build.level_start].first_child = build.subtrees.count;
            Subtree subtree = build.subtrees.items[build.level_start];
            for (int side = 0; side < 2 && !subtree.local.nodes; side++)
                ARRAY_PUSH(build.subtrees, (Subtree){subtree.sides[side]});
        }
    }
    attach_subtree(whole, build.subtrees.items, build.subtrees.items, 0);
    free(build.subtrees.items);
}

static void build_tree(Pool *pool, Bvh *bvh, const uint32_t *codes, unsigned leaf_size) {
    bvh->nodes.count = 0;
    if (bvh->items.count == 0)
        return;
    ARRAY_RESERVE(bvh->nodes, 2 * bvh->items.count);
    BvhBuilder builder = {bvh->items.items, codes, leaf_size, bvh->nodes.items, 1};
    uint32_t count = (uint32_t)bvh->items.count;
    BvhRange all = codes ? (BvhRange){.count = count} : bvh_range(bvh->items.items, 0, count, 0);
    if (all.count >= MIN_PARALLEL_ITEMS && pool_threads(pool) > 1)
        build_parallel(&builder, all, pool);
    else
        build_node(&builder, &all, 0);
    bvh->nodes.count = builder.node_count;
}

void bvh_build_parallel(Pool *pool, Bvh *bvh, unsigned leaf_size) {
    build_tree(pool, bvh, NULL, leaf_size);
}

void bvh_build_linear(Pool *pool, Bvh *bvh, unsigned leaf_size) {
    uint32_t *codes = bvh_morton_sort(bvh, pool);
    build_tree(pool, bvh, codes, leaf_size);
    free(codes);
}

void bvh_query(const Bvh *bvh, const Aabb *box, Indices *ids) {
    ids->count = 0;
    uint32_t stack[BVH_MAX_DEPTH];
    stack[0] = 0;
    for (int top = bvh->nodes.count > 0; top > 0;) {
        const BvhNode *node = &bvh->nodes.items[stack[--top]];
        if (!aabb_overlap(&node->box, box))
            continue;
        if (!node->count) {
            stack[top++] = node->first + 1;
            stack[top++] = node->first;
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            if (aabb_overlap(&bvh->items.items[i].box, box))
                ARRAY_PUSH(*ids, bvh->items.items[i].id);
    }
}

void bvh_refit(Bvh *bvh) {
    for (size_t index = bvh->nodes.count; index-- > 0;) {
        BvhNode *node = &bvh->nodes.items[index];
        bvh_bounds_store(node->count ? leaf_bounds(bvh->items.items + node->first, node->count)
                                     : children_bounds(bvh->nodes.items, node->first),
                         &node->box);
    }
}

void bvh_free(Bvh *bvh) {
    free(bvh->items.items);
    free(bvh->nodes.items);
    *bvh = (Bvh){0};
}
