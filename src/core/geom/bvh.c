// Top-down BVH construction, overlap query and refit. The same items give the same tree, node for
// node, on any number of threads.
#include "core/geom/bvh.h"

#include "core/geom/bvh_split.h"

#include <float.h>

enum {
    MIN_PARALLEL_ITEMS = 4096,
    // A tree is cut into about this many subtrees per thread, since they differ in size.
    SUBTREES_PER_THREAD = 8,
};

static Aabb children_bounds(const BvhNode *nodes, uint32_t first) {
    return aabb_union(nodes[first].box, nodes[first + 1].box);
}

typedef struct {
    BvhItem *items;
    unsigned leaf_size;
    BvhNode *nodes;
    uint32_t node_count;
} BvhBuilder;

// An interior node's children are added first, then the lower one's subtree, then the upper one's.
static void build_node(BvhBuilder *builder, const BvhRange *range, uint32_t node) {
    if (range->count <= builder->leaf_size) {
        Aabb box = builder->items[range->first].box;
        for (uint32_t i = 1; i < range->count; i++)
            box = aabb_union(box, builder->items[range->first + i].box);
        builder->nodes[node] = (BvhNode){box, range->first, (uint16_t)range->count};
        return;
    }
    BvhRange sides[2];
    uint16_t axis = bvh_split(builder->items, range, sides);
    uint32_t child = builder->node_count;
    builder->node_count += 2;
    build_node(builder, &sides[0], child);
    build_node(builder, &sides[1], child + 1);
    builder->nodes[node] = (BvhNode){children_bounds(builder->nodes, child), child, 0, axis};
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
        subtree->axis = bvh_split(whole->items, &subtree->range, subtree->sides);
        return;
    }
    BvhNode *nodes = memory_require(malloc(2 * sizeof *nodes * subtree->range.count));
    BvhBuilder local = {whole->items, whole->leaf_size, nodes, 1};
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
        whole->nodes[node] =
            (BvhNode){children_bounds(whole->nodes, child), child, 0, subtree->axis};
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

void bvh_build_parallel(Pool *pool, Bvh *bvh, unsigned leaf_size) {
    bvh->nodes.count = 0;
    if (bvh->items.count == 0)
        return;
    ARRAY_RESERVE(bvh->nodes, 2 * bvh->items.count);
    BvhBuilder builder = {bvh->items.items, leaf_size, bvh->nodes.items, 1};
    BvhRange all = bvh_range(bvh->items.items, 0, (uint32_t)bvh->items.count, 0);
    if (all.count >= MIN_PARALLEL_ITEMS && pool_threads(pool) > 1)
        build_parallel(&builder, all, pool);
    else
        build_node(&builder, &all, 0);
    bvh->nodes.count = builder.node_count;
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
        node->box = node->count ? bvh->items.items[node->first].box
                                : children_bounds(bvh->nodes.items, node->first);
        for (uint32_t i = 1; i < node->count; i++)
            node->box = aabb_union(node->box, bvh->items.items[node->first + i].box);
    }
}

void bvh_free(Bvh *bvh) {
    free(bvh->items.items);
    free(bvh->nodes.items);
    *bvh = (Bvh){0};
}
