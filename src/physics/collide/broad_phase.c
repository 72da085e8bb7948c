// Pair finding: a self-query of the AABB tree, leaf against leaf, and incremental proxy moves.
#include "physics/collide/broad_phase.h"

enum {
    LEAVES_PER_QUERY = 64,
    SORT_COST = 16, // in overlap tests per body
};

void broad_phase_add(BroadPhase *broad_phase, const Collider *collider, bool fixed, bool driven) {
    uint32_t body = (uint32_t)broad_phase->proxies.count;
    ProxyKind kind = collider->shape.kind == SHAPE_PLANE ? PROXY_PLANE
                     : fixed                             ? PROXY_FIXED
                                                         : PROXY_MOVING;
    ARRAY_PUSH(broad_phase->proxies, (Proxy){FAT_AABB_EMPTY, 0});
    ARRAY_PUSH(broad_phase->kinds, (uint8_t)kind);
    ARRAY_PUSH(broad_phase->pair_lists, (PairList){NO_PAIR});
    Pose pose = collider->pose;
    if (kind == PROXY_PLANE)
        ARRAY_PUSH(
            broad_phase->planes,
            (ProxyPlane){body, pose.position,
                         driven ? vec3_splat(0) : quat_rotate(pose.orientation, PLANE_NORMAL)});
    else
        ARRAY_PUSH(broad_phase->tree.order, body);
}

void broad_phase_insert(BroadPhase *broad_phase, uint32_t first, uint32_t count, Cpu cpu) {
    ARRAY_INSERT_ZEROS(broad_phase->proxies, first, count);
    ARRAY_INSERT_ZEROS(broad_phase->kinds, first, count);
    ARRAY_INSERT_ZEROS(broad_phase->pair_lists, first, count);
    for (uint32_t body = first; body < first + count; body++) {
        broad_phase->proxies.items[body].aabb = FAT_AABB_EMPTY;
        ARRAY_PUSH(broad_phase->tree.order, body);
    }
    for (size_t i = 0; i < broad_phase->planes.count; i++)
        broad_phase->planes.items[i].body += broad_phase->planes.items[i].body >= first ? count : 0;
    for (size_t i = 0; i < broad_phase->pairs.count; i++)
        broad_phase->pairs.items[i].b += broad_phase->pairs.items[i].b >= first ? count : 0;
    broad_phase->tree.levels = 0; // so that it is sorted anew
    broad_phase_rebuild(broad_phase, cpu);
}

static bool overlaps_plane(const FatAabb *aabb, const ProxyPlane *plane) {
    const Aabb *box = &aabb->core;
    Vec3 normal = plane->normal;
    Vec3 lowest = {normal.x > 0 ? box->min[0] : box->max[0],
                   normal.y > 0 ? box->min[1] : box->max[1],
                   normal.z > 0 ? box->min[2] : box->max[2]};
    // A driven plane has no normal here, and would otherwise overlap an empty slot too.
    return vec3_dot(vec3_sub(lowest, plane->point), normal) <= aabb->radius &&
           box->min[0] <= box->max[0];
}

static bool may_pair(const BroadPhase *broad_phase, uint32_t a, uint32_t b) {
    int moving = (broad_phase->kinds.items[a] == PROXY_MOVING) +
                 (broad_phase->kinds.items[b] == PROXY_MOVING);
    return moving == 1 || (moving == 2 && !broad_phase->only_with_fixed);
}

static void query_planes(const BroadPhase *broad_phase, uint32_t leaf, const FatAabb *bounds,
                         PairQuery *query) {
    const AabbTree *tree = &broad_phase->tree;
    for (size_t i = 0; i < broad_phase->planes.count; i++) {
        const ProxyPlane *plane = &broad_phase->planes.items[i];
        for (unsigned k = overlaps_plane(bounds, plane) ? 0 : NODE_WIDTH; k < NODE_WIDTH; k++) {
            FatAabb aabb = aabb_node_get(&tree->nodes[0][leaf], k);
            if (overlaps_plane(&aabb, plane))
                ARRAY_PUSH(query->pairs,
                           (IndexPair){tree->order.items[leaf * NODE_WIDTH + k], plane->body});
        }
    }
}

static void query_task(void *context, PoolRange range) {
    const BroadPhase *broad_phase = context;
    const AabbTree *tree = &broad_phase->tree;
    PairQuery query = broad_phase->queries.items[range.index];
    query.pairs.count = query.tests = 0;
    for (uint32_t leaf = (uint32_t)range.first; leaf < range.end; leaf++) {
        FatAabb bounds = aabb_tree_leaf_bounds(tree, leaf);
        aabb_tree_query_leaves(tree, &bounds, leaf, &query.leaves);
        size_t first = query.pairs.count;
        query.tests +=
            tree->leaf_pairs(tree->nodes[0], tree->nodes[1], leaf, query.leaves, &query.pairs);
        for (size_t i = first; i < query.pairs.count; i++) {
            IndexPair *pair = &query.pairs.items[i];
            *pair = (IndexPair){tree->order.items[pair->a], tree->order.items[pair->b]};
        }
        query_planes(broad_phase, leaf, &bounds, &query);
    }
    broad_phase->queries.items[range.index] = query;
}

static inline Pair *add_pair(BroadPhase *broad_phase, uint32_t one, uint32_t other) {
    uint32_t a = one < other ? one : other, b = one < other ? other : one;
    PairList *lists = broad_phase->pair_lists.items;
    uint32_t index =
        (uint32_t)ARRAY_PUSH(broad_phase->pairs, (Pair){a, b, lists[a].first, lists[b].first});
    lists[a] = (PairList){index, lists[a].count + 1};
    lists[b] = (PairList){index, lists[b].count + 1};
    return &broad_phase->pairs.items[index];
}

// A large body may have very many pairs, so the shorter list is searched.
Pair *broad_phase_find_pair(const BroadPhase *broad_phase, uint32_t a, uint32_t b) {
    const PairList *lists = broad_phase->pair_lists.items;
    uint32_t body = lists[a].count <= lists[b].count ? a : b, other = a ^ b ^ body;
    FOR_EACH_PAIR_OF(index, broad_phase, body) {
        if (pair_other(&broad_phase->pairs.items[index], body) == other)
            return &broad_phase->pairs.items[index];
    }
    return NULL;
}

static void move_solver_data(Pair *to, Pair *from) {
    *to = (Pair){to->a,       to->b,           to->next_a,  to->next_b,   from->flags,
                 from->stamp, from->clearance, from->cache, from->contact};
    from->contact = NULL;
}

static void transfer_old_pairs(void *context, PoolRange range) {
    const BroadPhase *broad_phase = context;
    for (size_t i = range.first; i < range.end; i++) {
        Pair *old = &broad_phase->old_pairs.items[i];
        Pair *pair = broad_phase_find_pair(broad_phase, old->a, old->b);
        if (pair)
            move_solver_data(pair, old);
    }
}

static void replace_pairs(BroadPhase *broad_phase, Pool *pool) {
    broad_phase->old_pairs.count = 0;
    for (size_t i = 0; i < broad_phase->pairs.count; i++) {
        const Pair *pair = &broad_phase->pairs.items[i];
        if (pair->flags || pair->stamp || pair->contact)
            ARRAY_PUSH(broad_phase->old_pairs, *pair);
    }
    broad_phase->pairs.count = 0;
    for (size_t body = 0; body < broad_phase->pair_lists.count; body++)
        broad_phase->pair_lists.items[body] = (PairList){NO_PAIR};
    for (size_t i = 0; i < broad_phase->queries.count; i++) {
        const IndexPairs *found = &broad_phase->queries.items[i].pairs;
        for (size_t k = 0; k < found->count; k++)
            if (may_pair(broad_phase, found->items[k].a, found->items[k].b))
                add_pair(broad_phase, found->items[k].a, found->items[k].b);
    }
    pool_run_ranges(pool, broad_phase->old_pairs.count, 1024, transfer_old_pairs, broad_phase);
    for (size_t i = 0; i < broad_phase->old_pairs.count; i++) {
        Pair *old = &broad_phase->old_pairs.items[i];
        if (old->contact)
            move_solver_data(add_pair(broad_phase, old->a, old->b), old);
    }
}

void broad_phase_rebuild(BroadPhase *broad_phase, Cpu cpu) {
    AabbTree *tree = &broad_phase->tree;
    bool sorts = !tree->levels || broad_phase->excess_tests > SORT_COST * tree->order.count;
    if (sorts)
        aabb_tree_sort(tree, cpu, broad_phase->proxies.items);
    aabb_tree_refit(tree, cpu, broad_phase->proxies.items);
    ARRAY_EXTEND(broad_phase->queries, pool_range_count(tree->node_count[0], LEAVES_PER_QUERY));
    pool_run_ranges(cpu.pool, tree->node_count[0], LEAVES_PER_QUERY, query_task, broad_phase);
    replace_pairs(broad_phase, cpu.pool);

    size_t tests = 0;
    for (size_t i = 0; i < broad_phase->queries.count; i++)
        tests += broad_phase->queries.items[i].tests;
    if (sorts || tests < broad_phase->tests_when_sorted)
        broad_phase->tests_when_sorted = tests;
    broad_phase->excess_tests = sorts ? 0
                                      : broad_phase->excess_tests + tests -
                                            broad_phase->tests_when_sorted + tree->order.count / 2;
    broad_phase->moves = 0;
}

void broad_phase_query(BroadPhase *broad_phase, const FatAabb *aabb) {
    const AabbTree *tree = &broad_phase->tree;
    aabb_tree_query_leaves(tree, aabb, 0, &broad_phase->leaves);
    broad_phase->found.count = 0;
    for (size_t i = 0; i < broad_phase->leaves.count; i++) {
        uint32_t leaf = broad_phase->leaves.items[i];
        FOR_EACH_BIT(k, tree->overlap(&tree->nodes[0][leaf], aabb)) {
            ARRAY_PUSH(broad_phase->found, tree->order.items[leaf * NODE_WIDTH + k]);
        }
    }
    for (size_t i = 0; i < broad_phase->planes.count; i++)
        if (overlaps_plane(aabb, &broad_phase->planes.items[i]))
            ARRAY_PUSH(broad_phase->found, broad_phase->planes.items[i].body);
}

void broad_phase_move_proxy(BroadPhase *broad_phase, uint32_t body, FatAabb aabb) {
    Proxy *proxy = &broad_phase->proxies.items[body];
    proxy->aabb = aabb;
    aabb_tree_set(&broad_phase->tree, proxy->slot, &aabb);
    broad_phase->moves++;
    broad_phase_query(broad_phase, &aabb);
    ARRAY_EXTEND(broad_phase->is_paired, broad_phase->proxies.count);
    uint8_t *is_paired = broad_phase->is_paired.items;
    const Indices *found = &broad_phase->found;
    for (size_t k = 0; k < found->count; k++)
        is_paired[found->items[k]] = found->items[k] == body;
    FOR_EACH_PAIR_OF(index, broad_phase, body) {
        is_paired[pair_other(&broad_phase->pairs.items[index], body)] = true;
    }
    for (size_t k = 0; k < found->count; k++)
        if (!is_paired[found->items[k]] && may_pair(broad_phase, body, found->items[k]))
            add_pair(broad_phase, body, found->items[k]);
}

void broad_phase_free(BroadPhase *broad_phase) {
    for (size_t i = 0; i < broad_phase->pairs.count; i++)
        free(broad_phase->pairs.items[i].contact);
    for (size_t i = 0; i < broad_phase->queries.count; i++) {
        free(broad_phase->queries.items[i].leaves.items);
        free(broad_phase->queries.items[i].pairs.items);
    }
    free(broad_phase->queries.items);
    free(broad_phase->proxies.items);
    free(broad_phase->is_paired.items);
    free(broad_phase->kinds.items);
    free(broad_phase->pair_lists.items);
    free(broad_phase->planes.items);
    free(broad_phase->pairs.items);
    free(broad_phase->old_pairs.items);
    free(broad_phase->leaves.items);
    free(broad_phase->found.items);
    aabb_tree_free(&broad_phase->tree);
    *broad_phase = (BroadPhase){0};
}
