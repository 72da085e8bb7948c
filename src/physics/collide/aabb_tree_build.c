// Orders the AABB tree like a k-d tree: a recursive median split on the longest axis, always at a
// count that fills whole nodes. Splitting by count makes outliers harmless.
#include "physics/collide/aabb_tree.h"

#include "core/math/random.h"

// Fewer bodies than this are not worth another thread.
enum { MIN_PARALLEL = 4096 };

typedef struct {
    float at[3];
    uint32_t body;
} Centroid;

typedef struct {
    Pool *pool;
    Centroid *centroids;
    size_t count;
} CentroidRange;

// Estimated from a sample.
static int longest_axis(CentroidRange range) {
    Aabb box = FAT_AABB_EMPTY.core;
    for (size_t i = 0; i < range.count; i += 1 + range.count / 64) {
        const float *at = range.centroids[i].at;
        box = aabb_union(box, (Aabb){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}});
    }
    float x = box.max[0] - box.min[0], y = box.max[1] - box.min[1], z = box.max[2] - box.min[2];
    return x >= y && x >= z ? 0 : z >= y ? 2 : 1;
}

// Moves those below the pivot to the front, with no branch to mispredict. Returns how many.
static size_t partition(Centroid *centroids, size_t count, int axis, float pivot) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Centroid centroid = centroids[i];
        centroids[i] = centroids[below];
        centroids[below] = centroid;
        below += centroid.at[axis] < pivot;
    }
    return below;
}

// Quickselect: moves the k lowest to the front.
static void select_lowest(Centroid *centroids, size_t count, size_t k, int axis) {
    while (k > 0 && k < count) {
        float pivot = centroids[random_mix(count + k) % count].at[axis];
        size_t below = partition(centroids, count, axis, pivot);
        if (below == 0) {
            below = partition(centroids, count, axis, nextafterf(pivot, INFINITY));
            if (below >= k || below == 0)
                return;
        }
        if (below >= k) {
            count = below;
        } else {
            centroids += below;
            count -= below;
            k -= below;
        }
    }
}

static void sort_range(void *ranges, size_t index) {
    CentroidRange range = ((const CentroidRange *)ranges)[index];
    if (range.count <= NODE_WIDTH)
        return;
    size_t node = NODE_WIDTH;
    while (node * NODE_WIDTH < range.count)
        node *= NODE_WIDTH;
    size_t split = pool_range_count(range.count, node) / 2 * node;
    select_lowest(range.centroids, range.count, split, longest_axis(range));
    CentroidRange halves[] = {{range.pool, range.centroids, split},
                              {range.pool, range.centroids + split, range.count - split}};
    if (range.count >= MIN_PARALLEL) {
        pool_run(range.pool, 2, sort_range, halves);
    } else {
        sort_range(halves, 0);
        sort_range(halves, 1);
    }
}

void aabb_tree_sort(AabbTree *tree, Cpu cpu, Proxy *proxies) {
    CentroidRange all = {cpu.pool, memory_new(tree->order.count, sizeof(Centroid)),
                         tree->order.count};
    for (size_t i = 0; i < all.count; i++) {
        const Aabb *core = &proxies[tree->order.items[i]].aabb.core;
        all.centroids[i].body = tree->order.items[i];
        for (int axis = 0; axis < 3; axis++)
            all.centroids[i].at[axis] = core->min[axis] + core->max[axis];
    }
    sort_range(&all, 0);
    for (uint32_t slot = 0; slot < all.count; slot++)
        proxies[tree->order.items[slot] = all.centroids[slot].body].slot = slot;
    free(all.centroids);
}
