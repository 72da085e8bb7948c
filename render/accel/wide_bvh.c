// Collapses a binary BVH: each wide node replaces the top of a subtree, opened by largest surface
// area.
#include "render/accel/wide_bvh.h"

#include <float.h>

// With fewer items, a ray loses little by searching its whole length at once.
enum { MIN_ITEMS_FOR_RANGES = 1024 };

enum { NODES_PER_TASK = 256 };

// A member of a node is a binary node's index, or an item's with this bit set.
#define IS_ITEM 0x80000000U
#define NO_MEMBER UINT32_MAX

static void count_items(WideBvh *wide, const Bvh *binary) {
    ARRAY_RESIZE(wide->sizes, binary->nodes.count);
    uint32_t *sizes = wide->sizes.items;
    for (size_t i = binary->nodes.count; i-- > 0;) {
        const BvhNode *node = &binary->nodes.items[i];
        sizes[i] = node->count ? node->count : sizes[node->first] + sizes[node->first + 1];
    }
}

// The member to open next, or -1. A subtree that could be one full node is opened only if all its
// items then fit here.
static int choose_member(const WideBvh *wide, const Bvh *binary, const uint32_t *members,
                         uint32_t count) {
    int best = -1;
    float best_area = -1;
    for (uint32_t k = 0; k < count; k++) {
        if (members[k] & IS_ITEM)
            continue;
        uint32_t size = wide->sizes.items[members[k]];
        float area = aabb_half_area(binary->nodes.items[members[k]].box);
        if (count + (size > WIDE_CHILDREN ? 1 : size - 1) <= WIDE_CHILDREN && area > best_area) {
            best = (int)k;
            best_area = area;
        }
    }
    return best;
}

static void list_members(const WideBvh *wide, const Bvh *binary, uint32_t root, uint32_t *members) {
    members[0] = root;
    uint32_t count = 1;
    for (int k = 0; k >= 0; k = choose_member(wide, binary, members, count)) {
        const BvhNode *node = &binary->nodes.items[members[k]];
        uint32_t size = wide->sizes.items[members[k]];
        if (size > WIDE_CHILDREN) {
            members[k] = node->first;
            members[count++] = node->first + 1;
            continue;
        }
        while (!node->count)
            node = &binary->nodes.items[node->first];
        members[k] = node->first | IS_ITEM;
        for (uint32_t i = 1; i < size; i++)
            members[count++] = (node->first + i) | IS_ITEM;
    }
    while (count < WIDE_CHILDREN)
        members[count++] = NO_MEMBER;
}

// About the mean free path, from how densely the items fill the smallest groups of them.
static float first_range(const WideBvh *wide, const Bvh *binary) {
    if (binary->items.count < MIN_ITEMS_FOR_RANGES)
        return FLT_MAX;
    double volume = 0, cross_section = 0;
    for (size_t i = 0; i < wide->members.count; i++) {
        uint32_t member = wide->members.items[i];
        if (member & IS_ITEM || wide->sizes.items[member] > WIDE_CHILDREN)
            continue;
        const Aabb *box = &binary->nodes.items[member].box;
        volume += (double)(box->max[0] - box->min[0]) * (box->max[1] - box->min[1]) *
                  (box->max[2] - box->min[2]);
    }
    for (size_t i = 0; i < binary->items.count; i++)
        cross_section += aabb_half_area(binary->items.items[i].box) / 4;
    return (float)scalar_clamp(2 * volume / (cross_section + 1e-30), 1e-9, 1e30);
}

typedef struct {
    WideBvh *wide;
    const Bvh *binary;
    size_t first_node;      // of the current level
    Indices roots;          // the binary node that each wide node replaces
    Indices first_children; // the index of each wide node's first inner child
} BvhCollapse;

static void list_level(void *context, PoolRange nodes) {
    const BvhCollapse *collapse = context;
    for (size_t i = collapse->first_node + nodes.first; i < collapse->first_node + nodes.end; i++)
        list_members(collapse->wide, collapse->binary, collapse->roots.items[i],
                     collapse->wide->members.items + i * WIDE_CHILDREN);
}

// Nodes are numbered breadth first, so a node's inner children are consecutive.
static void list_all(BvhCollapse *collapse, Pool *pool) {
    Indices *members = &collapse->wide->members;
    ARRAY_PUSH(collapse->roots, 0);
    while (collapse->first_node < collapse->roots.count) {
        size_t end = collapse->roots.count;
        ARRAY_RESIZE(*members, end * WIDE_CHILDREN);
        pool_run_ranges(pool, end - collapse->first_node, NODES_PER_TASK, list_level, collapse);
        for (size_t i = collapse->first_node * WIDE_CHILDREN; i < members->count; i++) {
            if (i % WIDE_CHILDREN == 0)
                ARRAY_PUSH(collapse->first_children, (uint32_t)collapse->roots.count);
            if (!(members->items[i] & IS_ITEM))
                ARRAY_PUSH(collapse->roots, members->items[i]);
        }
        collapse->first_node = end;
    }
}

// Returns the index of the next node's first inner child.
static int32_t fill_node(WideBvhNode *node, const uint32_t *members, const Bvh *binary,
                         int32_t next_node) {
    static const BvhItem UNUSED = {{{1e19f, 1e19f, 1e19f}, {1e19f, 1e19f, 1e19f}}, UINT32_MAX};
    for (int k = 0; k < WIDE_CHILDREN; k++) {
        uint32_t member = members[k];
        const BvhItem *item = member == NO_MEMBER || !(member & IS_ITEM)
                                  ? &UNUSED
                                  : &binary->items.items[member & ~IS_ITEM];
        const Aabb *box = member & IS_ITEM ? &item->box : &binary->nodes.items[member].box;
        node->children[k] = member & IS_ITEM ? (int32_t)~item->id : next_node++;
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            node->min[axis][k] = box->min[axis];
            node->max[axis][k] = box->max[axis];
        }
    }
    return next_node;
}

static void fill_nodes(void *context, PoolRange nodes) {
    const BvhCollapse *collapse = context;
    WideBvh *wide = collapse->wide;
    int32_t next_node = (int32_t)collapse->first_children.items[nodes.first];
    for (size_t i = nodes.first; i < nodes.end; i++)
        next_node = fill_node(&wide->nodes.items[i], wide->members.items + i * WIDE_CHILDREN,
                              collapse->binary, next_node);
}

void wide_bvh_build(WideBvh *wide, const Bvh *binary, Pool *pool) {
    wide->members.count = 0;
    if (!binary->nodes.count)
        return;
    count_items(wide, binary);
    BvhCollapse collapse = {wide, binary};
    list_all(&collapse, pool);
    ALIGNED_RESIZE(wide->nodes, collapse.roots.count);
    pool_run_ranges(pool, collapse.roots.count, NODES_PER_TASK, fill_nodes, &collapse);
    wide->first_range = first_range(wide, binary);
    free(collapse.roots.items);
    free(collapse.first_children.items);
}

void wide_bvh_refit(WideBvh *wide, const WideBvh *original, const Bvh *binary) {
    size_t count = original->members.count / WIDE_CHILDREN;
    ARRAY_COPY(wide->members, original->members);
    ALIGNED_RESIZE(wide->nodes, count);
    wide->first_range = original->first_range;
    int32_t next_node = 1;
    for (size_t i = 0; i < count; i++)
        next_node = fill_node(&wide->nodes.items[i], wide->members.items + i * WIDE_CHILDREN,
                              binary, next_node);
}

void wide_bvh_free(WideBvh *wide) {
    free(wide->nodes.storage.items);
    free(wide->sizes.items);
    free(wide->members.items);
    *wide = (WideBvh){0};
}
