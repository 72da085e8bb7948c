// Orders a reach tree like a k-d tree: the bodies are cut in two across their longest side, again
// and again, always at a count that fills whole nodes. Cutting by count makes stray bodies
// harmless.
#include "physics/collide/aabb_tree.h"

#include "core/math/random.h"

// Fewer bodies than this are not worth another thread.
enum { MIN_SHARED = 4096 };

typedef struct {
    float at[3];
    uint32_t body;
} Spot;

typedef struct {
    Pool *pool;
    Spot *spots;
    size_t count;
} Run;

// Judged from a sample.
static int longest_axis(Run run) {
    Aabb box = REACH_NOWHERE.core;
    for (size_t i = 0; i < run.count; i += 1 + run.count / 64) {
        const float *at = run.spots[i].at;
        box = aabb_union(box, (Aabb){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}});
    }
    float x = box.max[0] - box.min[0], y = box.max[1] - box.min[1], z = box.max[2] - box.min[2];
    return x >= y && x >= z ? 0 : z >= y ? 2 : 1;
}

// Moves those below the limit to the front, with no branch to mispredict. Returns how many.
static size_t partition(Spot *spots, size_t count, int axis, float limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Spot spot = spots[i];
        spots[i] = spots[below];
        spots[below] = spot;
        below += spot.at[axis] < limit;
    }
    return below;
}

// Quickselect: moves the `wanted` lowest to the front.
static void select_lowest(Spot *spots, size_t count, size_t wanted, int axis) {
    while (wanted > 0 && wanted < count) {
        float pivot = spots[random_mix(count + wanted) % count].at[axis];
        size_t below = partition(spots, count, axis, pivot);
        if (below == 0) {
            below = partition(spots, count, axis, nextafterf(pivot, INFINITY));
            if (below >= wanted || below == 0)
                return;
        }
        if (below >= wanted) {
            count = below;
        } else {
            spots += below;
            count -= below;
            wanted -= below;
        }
    }
}

static void sort_run(void *runs, size_t index) {
    Run run = ((const Run *)runs)[index];
    if (run.count <= FAN)
        return;
    size_t node = FAN;
    while (node * FAN < run.count)
        node *= FAN;
    size_t cut = piece_count(run.count, node) / 2 * node;
    select_lowest(run.spots, run.count, cut, longest_axis(run));
    Run halves[] = {{run.pool, run.spots, cut}, {run.pool, run.spots + cut, run.count - cut}};
    if (run.count >= MIN_SHARED) {
        pool_run(run.pool, 2, sort_run, halves);
    } else {
        sort_run(halves, 0);
        sort_run(halves, 1);
    }
}

void reach_tree_sort(ReachTree *tree, Cpu cpu, ReachOf *reach_of, const void *context) {
    Run all = {cpu.pool, memory_new(tree->order.count, sizeof(Spot)), tree->order.count};
    for (size_t i = 0; i < all.count; i++) {
        const Aabb *core = &reach_of(context, tree->order.items[i])->core;
        all.spots[i].body = tree->order.items[i];
        for (int axis = 0; axis < 3; axis++)
            all.spots[i].at[axis] = core->min[axis] + core->max[axis];
    }
    sort_run(&all, 0);
    for (size_t i = 0; i < all.count; i++)
        tree->order.items[i] = all.spots[i].body;
    free(all.spots);
}
