#include "physics/collide/aabb_tree.h"

#include <float.h>

KERNEL_BUILDS(MeetKernel, meet);

enum { LEAVES_PER_TASK = 128 };

// Rounds outward.
static Aabb outline(const Reach *reach) {
    Aabb box;
    for (int axis = 0; axis < 3; axis++) {
        float low = reach->core.min[axis] - reach->radius;
        float high = reach->core.max[axis] + reach->radius;
        box.min[axis] = low - fabsf(low) * FLT_EPSILON;
        box.max[axis] = high + fabsf(high) * FLT_EPSILON;
    }
    return box;
}

static Reach fan_bounds(const ReachFan *fan) {
    Reach bounds = REACH_NOWHERE;
    for (int axis = 0; axis < 3; axis++) {
        for (int k = 0; k < FAN; k++) {
            float low = fan->min[axis][k] - fan->radius[k],
                  high = fan->max[axis][k] + fan->radius[k];
            bounds.core.min[axis] = low < bounds.core.min[axis] ? low : bounds.core.min[axis];
            bounds.core.max[axis] = high > bounds.core.max[axis] ? high : bounds.core.max[axis];
        }
    }
    return (Reach){outline(&bounds), 0};
}

// There are at least two levels, so that every leaf has a box.
static void make_levels(ReachTree *tree) {
    size_t count = tree->order.count, total = 0;
    for (tree->levels = 0; count > 1 || tree->levels < 2; tree->levels++) {
        count = tree->fan_count[tree->levels] = count ? piece_count(count, FAN) : 1;
        total += count;
    }
    ReachFan *fans = bytes_aligned_room(&tree->memory, total * sizeof *fans);
    for (int level = 0; level < tree->levels; fans += tree->fan_count[level++]) {
        tree->fans[level] = fans;
        for (unsigned k = 0; k < FAN; k++)
            fan_set(&fans[tree->fan_count[level] - 1], k, &REACH_NOWHERE);
    }
}

static void set_bounds(ReachTree *tree, int level, size_t fan) {
    Reach bounds = fan_bounds(&tree->fans[level][fan]);
    fan_set(&tree->fans[level + 1][fan / FAN], fan % FAN, &bounds);
}

typedef struct {
    ReachTree *tree;
    ReachOf *reach_of;
    const void *context;
} Filling;

static void fill_leaves(void *context, Piece piece) {
    const Filling *filling = context;
    ReachTree *tree = filling->tree;
    for (size_t leaf = piece.first; leaf < piece.end; leaf++) {
        for (size_t place = leaf * FAN; place < (leaf + 1) * FAN && place < tree->order.count;
             place++)
            fan_set(&tree->fans[0][leaf], place % FAN,
                    filling->reach_of(filling->context, tree->order.items[place]));
        set_bounds(tree, 0, leaf);
    }
}

void reach_tree_fill(ReachTree *tree, Cpu cpu, ReachOf *reach_of, const void *context) {
    tree->meet = meet[cpu.isa];
    make_levels(tree);
    pool_run_pieces(cpu.pool, tree->fan_count[0], LEAVES_PER_TASK, fill_leaves,
                    &(Filling){tree, reach_of, context});
    for (int level = 1; level + 1 < tree->levels; level++)
        for (size_t fan = 0; fan < tree->fan_count[level]; fan++)
            set_bounds(tree, level, fan);
}

void reach_tree_set(ReachTree *tree, uint32_t place, const Reach *reach) {
    fan_set(&tree->fans[0][place / FAN], place % FAN, reach);
    Aabb box = outline(reach);
    for (int level = 1; level < tree->levels; level++) {
        place /= FAN;
        ReachFan *fan = &tree->fans[level][place / FAN];
        fan_set(fan, place % FAN, &(Reach){aabb_union(box, fan_reach(fan, place % FAN).core), 0});
    }
}

Reach reach_tree_leaf_bounds(const ReachTree *tree, uint32_t leaf) {
    return fan_reach(&tree->fans[1][leaf / FAN], leaf % FAN);
}

static void descend(const ReachTree *tree, const Reach *reach, uint32_t first, int level,
                    uint32_t fan, Indices *leaves) {
    unsigned bits = tree->meet(&tree->fans[level][fan], reach);
    uint32_t first_branch = first >> 4 * (level - 1);
    if (first_branch / FAN == fan)
        bits &= ~0U << first_branch % FAN;
    if (level == 1) {
        ARRAY_RESERVE(*leaves, leaves->count + FAN);
        FOR_EACH_BIT(k, bits) { leaves->items[leaves->count++] = fan * FAN + k; }
    } else {
        FOR_EACH_BIT(k, bits) { descend(tree, reach, first, level - 1, fan * FAN + k, leaves); }
    }
}

void reach_tree_find_leaves(const ReachTree *tree, const Reach *reach, uint32_t first,
                            Indices *leaves) {
    leaves->count = 0;
    descend(tree, reach, first, tree->levels - 1, 0, leaves);
}

void reach_tree_free(ReachTree *tree) {
    free(tree->order.items);
    free(tree->memory.items);
    *tree = (ReachTree){0};
}
