// Built top down. The same items give the same tree, node for node, on any number of threads.
#include "core/geom/bvh.h"

#include "core/geom/bvh_split.h"

#include <float.h>

enum {
    MIN_ITEMS_TO_SHARE = 4096,
    // A tree is cut into about this many parts for each thread, since they differ in size.
    PARTS_A_THREAD = 8,
};

Aabb aabb_from_aabb3d(Aabb3d region) {
    Aabb box;
    for (int axis = 0; axis < 3; axis++) {
        // The limit keeps areas finite, whatever a runaway body does.
        double low = scalar_clamp(vec3_at(region.min, axis), -1e14, 1e14);
        double high = scalar_clamp(vec3_at(region.max, axis), -1e14, 1e14);
        box.min[axis] = (float)(low - fabs(low) * FLT_EPSILON);
        box.max[axis] = (float)(high + fabs(high) * FLT_EPSILON);
    }
    return box;
}

static Aabb box_of_children(const BvhNode *nodes, uint32_t first) {
    return aabb_union(nodes[first].box, nodes[first + 1].box);
}

typedef struct {
    BvhItem *items;
    unsigned leaf_items;
    BvhNode *nodes;
    uint32_t node_count;
} Builder;

// A branch's children are added first, then all below the lower one, then all below the upper.
static void build_node(Builder *builder, const BvhRange *range, uint32_t node) {
    if (range->count <= builder->leaf_items) {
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
    builder->nodes[node] = (BvhNode){box_of_children(builder->nodes, child), child, 0, axis};
}

// A large one is split into two more parts. A small one becomes a tree of its own, to be grafted.
typedef struct {
    BvhRange range, sides[2];
    uint16_t axis;
    size_t first_child; // among the parts
    Builder small;      // with no nodes if it is large
} Part;

typedef struct {
    Builder *whole;
    size_t most_small_items;
    ARRAY(Part) parts;
    size_t first_in_hand;
} Sharing;

static void work_on_part(void *context, size_t index) {
    const Sharing *sharing = context;
    const Builder *whole = sharing->whole;
    Part *part = &sharing->parts.items[sharing->first_in_hand + index];
    if (part->range.count > sharing->most_small_items) {
        part->axis = bvh_split(whole->items, &part->range, part->sides);
        return;
    }
    BvhNode *nodes = memory_require(malloc(2 * sizeof *nodes * part->range.count));
    Builder small = {whole->items, whole->leaf_items, nodes, 1};
    build_node(&small, &part->range, 0);
    part->small = small;
}

// Numbers the nodes as build_node would.
static void graft(Builder *whole, const Part *parts, const Part *part, uint32_t node) {
    uint32_t child = whole->node_count;
    if (!part->small.nodes) {
        whole->node_count += 2;
        for (uint32_t side = 0; side < 2; side++)
            graft(whole, parts, &parts[part->first_child + side], child + side);
        whole->nodes[node] = (BvhNode){box_of_children(whole->nodes, child), child, 0, part->axis};
        return;
    }
    for (uint32_t i = 0; i < part->small.node_count; i++) {
        BvhNode moved = part->small.nodes[i];
        moved.first += moved.count ? 0 : child - 1;
        whole->nodes[i ? whole->node_count++ : node] = moved;
    }
    free(part->small.nodes);
}

static void build_in_parts(Builder *whole, BvhRange all, Pool *pool) {
    size_t share = all.count / (PARTS_A_THREAD * (size_t)pool_threads(pool));
    Sharing sharing = {whole, share + MIN_ITEMS_TO_SHARE / PARTS_A_THREAD + whole->leaf_items};
    ARRAY_PUSH(sharing.parts, (Part){all});
    while (sharing.first_in_hand < sharing.parts.count) {
        size_t end = sharing.parts.count;
        pool_run(pool, end - sharing.first_in_hand, work_on_part, &sharing);
        for (; sharing.first_in_hand < end; sharing.first_in_hand++) {
            sharing.parts.items[sharing.first_in_hand].first_child = sharing.parts.count;
            Part part = sharing.parts.items[sharing.first_in_hand];
            for (int side = 0; side < 2 && !part.small.nodes; side++)
                ARRAY_PUSH(sharing.parts, (Part){part.sides[side]});
        }
    }
    graft(whole, sharing.parts.items, sharing.parts.items, 0);
    free(sharing.parts.items);
}

void bvh_build_on(Pool *pool, Bvh *bvh, unsigned leaf_items) {
    bvh->nodes.count = 0;
    if (bvh->items.count == 0)
        return;
    ARRAY_RESERVE(bvh->nodes, 2 * bvh->items.count);
    Builder builder = {bvh->items.items, leaf_items, bvh->nodes.items, 1};
    BvhRange all = bvh_range(bvh->items.items, 0, (uint32_t)bvh->items.count, 0);
    if (all.count >= MIN_ITEMS_TO_SHARE && pool_threads(pool) > 1)
        build_in_parts(&builder, all, pool);
    else
        build_node(&builder, &all, 0);
    bvh->nodes.count = builder.node_count;
}

void bvh_query(const Bvh *bvh, const Aabb *box, Indices *ids) {
    ids->count = 0;
    uint32_t pending[BVH_MAX_DEPTH];
    pending[0] = 0;
    for (int top = bvh->nodes.count > 0; top > 0;) {
        const BvhNode *node = &bvh->nodes.items[pending[--top]];
        if (!aabb_overlap(&node->box, box))
            continue;
        if (!node->count) {
            pending[top++] = node->first + 1;
            pending[top++] = node->first;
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
                                : box_of_children(bvh->nodes.items, node->first);
        for (uint32_t i = 1; i < node->count; i++)
            node->box = aabb_union(node->box, bvh->items.items[node->first + i].box);
    }
}

void bvh_free(Bvh *bvh) {
    free(bvh->items.items);
    free(bvh->nodes.items);
    *bvh = (Bvh){0};
}
