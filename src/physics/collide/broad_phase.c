#include "physics/collide/broad_phase.h"

enum {
    LEAVES_A_SEARCH = 64,
    SORT_COST = 16, // in tests for each body
};

void broad_phase_add(BroadPhase *broad, const Collider *collider, bool fixed) {
    uint32_t body = (uint32_t)broad->proxies.count;
    ProxyKind kind = collider->shape.kind == SHAPE_PLANE ? PROXY_PLANE
                     : fixed                             ? PROXY_FIXED
                                                         : PROXY_MOVING;
    ARRAY_PUSH(broad->proxies, (Proxy){REACH_NOWHERE, 0});
    ARRAY_PUSH(broad->kinds, (uint8_t)kind);
    ARRAY_PUSH(broad->first_pairs, NO_PAIR);
    Pose pose = collider->pose;
    if (kind == PROXY_PLANE)
        ARRAY_PUSH(broad->planes,
                   (ProxyPlane){body, pose.position, quat_rotate(pose.orientation, PLANE_NORMAL)});
    else
        ARRAY_PUSH(broad->tree.order, body);
}

static bool reaches_plane(const Reach *reach, const ProxyPlane *plane) {
    const Aabb *box = &reach->core;
    Vec3 normal = plane->normal;
    Vec3 lowest = {normal.x > 0 ? box->min[0] : box->max[0],
                   normal.y > 0 ? box->min[1] : box->max[1],
                   normal.z > 0 ? box->min[2] : box->max[2]};
    return vec3_dot(vec3_sub(lowest, plane->point), normal) <= reach->radius;
}

static void note_pair(PairSearch *search, uint32_t one, uint32_t other) {
    ARRAY_RESERVE(search->bodies, search->bodies.count + 2);
    search->bodies.items[search->bodies.count++] = one;
    search->bodies.items[search->bodies.count++] = other;
}

// Tests the chosen bodies of one leaf against all of another, or the later ones of the same.
static void search_leaves(const ReachTree *tree, uint32_t leaf, unsigned chosen, uint32_t other,
                          PairSearch *search) {
    const uint32_t *order = tree->order.items;
    // Testing them all before looking at any spares the processor many wrong guesses.
    uint64_t met[FAN / 4] = {0};
    FOR_EACH_BIT(i, chosen) {
        Reach reach = fan_reach(&tree->fans[0][leaf], i);
        unsigned bits = tree->meet(&tree->fans[0][other], &reach);
        met[i / 4] |= (uint64_t)(bits & (leaf == other ? ~1U << i : ~0U)) << i % 4 * FAN;
        search->tests++;
    }
    for (unsigned word = 0; word < FAN / 4; word++) {
        for (uint64_t left = met[word]; left; left &= left - 1) {
            unsigned bit = 64 * word + (unsigned)__builtin_ctzll(left);
            note_pair(search, order[leaf * FAN + bit / FAN], order[other * FAN + bit % FAN]);
        }
    }
}

static void search_planes(const BroadPhase *broad, uint32_t leaf, const Reach *bounds,
                          PairSearch *search) {
    const ReachTree *tree = &broad->tree;
    for (size_t i = 0; i < broad->planes.count; i++) {
        const ProxyPlane *plane = &broad->planes.items[i];
        for (unsigned k = reaches_plane(bounds, plane) ? 0 : FAN; k < FAN; k++) {
            Reach reach = fan_reach(&tree->fans[0][leaf], k);
            if (reaches_plane(&reach, plane))
                note_pair(search, tree->order.items[leaf * FAN + k], plane->body);
        }
    }
}

static void search_piece(void *context, Piece piece) {
    const BroadPhase *broad = context;
    const ReachTree *tree = &broad->tree;
    PairSearch search = broad->searches.items[piece.index];
    search.bodies.count = search.tests = 0;
    for (uint32_t leaf = (uint32_t)piece.first; leaf < piece.end; leaf++) {
        Reach bounds = reach_tree_leaf_bounds(tree, leaf);
        reach_tree_find_leaves(tree, &bounds, leaf, &search.leaves);
        for (size_t i = 0; i < search.leaves.count; i++) {
            uint32_t other = search.leaves.items[i];
            Reach other_bounds = reach_tree_leaf_bounds(tree, other);
            unsigned own = tree->meet(&tree->fans[0][leaf], &other_bounds);
            unsigned others = own ? tree->meet(&tree->fans[0][other], &bounds) : 0;
            if (__builtin_popcount(own) <= __builtin_popcount(others))
                search_leaves(tree, leaf, own, other, &search);
            else
                search_leaves(tree, other, others, leaf, &search);
        }
        search.tests += 2 * search.leaves.count;
        search_planes(broad, leaf, &bounds, &search);
    }
    broad->searches.items[piece.index] = search;
}

static void link_pair(Pair *pair, uint32_t index, uint32_t *firsts) {
    pair->next_a = firsts[pair->a];
    pair->next_b = firsts[pair->b];
    firsts[pair->a] = firsts[pair->b] = index;
}

static void add_pair(BroadPhase *broad, uint32_t one, uint32_t other) {
    uint32_t index = (uint32_t)broad->pairs.count;
    ARRAY_PUSH(broad->pairs,
               (Pair){.a = one < other ? one : other, .b = one < other ? other : one});
    link_pair(&broad->pairs.items[index], index, broad->first_pairs.items);
}

// Looks among the pairs of `body`.
static Pair *find_pair(const BroadPhase *broad, uint32_t body, uint32_t other) {
    FOR_EACH_PAIR_OF(index, broad, body) {
        if (pair_other(&broad->pairs.items[index], body) == other)
            return &broad->pairs.items[index];
    }
    return NULL;
}

static void hand_on_old_pairs(void *context, Piece piece) {
    const BroadPhase *broad = context;
    for (size_t i = piece.first; i < piece.end; i++) {
        const Pair *old = &broad->old_pairs.items[i];
        // A fixed body may have very many pairs.
        uint32_t body = broad->kinds.items[old->a] == PROXY_MOVING ? old->a : old->b;
        Pair *pair = find_pair(broad, body, pair_other(old, body));
        if (pair) {
            pair->flags = old->flags;
            pair->contact = old->contact;
        } else {
            free(old->contact);
        }
    }
}

static void replace_pairs(BroadPhase *broad, Pool *pool) {
    broad->old_pairs.count = 0;
    for (size_t i = 0; i < broad->pairs.count; i++)
        if (broad->pairs.items[i].flags || broad->pairs.items[i].contact)
            ARRAY_PUSH(broad->old_pairs, broad->pairs.items[i]);
    broad->pairs.count = 0;
    for (size_t body = 0; body < broad->first_pairs.count; body++)
        broad->first_pairs.items[body] = NO_PAIR;
    const uint8_t *kinds = broad->kinds.items;
    for (size_t i = 0; i < broad->searches.count; i++) {
        const Indices *found = &broad->searches.items[i].bodies;
        for (size_t k = 0; k < found->count; k += 2)
            if (kinds[found->items[k]] == PROXY_MOVING ||
                kinds[found->items[k + 1]] == PROXY_MOVING)
                add_pair(broad, found->items[k], found->items[k + 1]);
    }
    pool_run_pieces(pool, broad->old_pairs.count, 2048, hand_on_old_pairs, broad);
}

static const Reach *reach_of(const void *broad, uint32_t body) {
    return &((const BroadPhase *)broad)->proxies.items[body].reach;
}

void broad_phase_rebuild(BroadPhase *broad, Cpu cpu) {
    ReachTree *tree = &broad->tree;
    bool sorts = !tree->levels || broad->wastage > SORT_COST * tree->order.count;
    if (sorts) {
        reach_tree_sort(tree, cpu, reach_of, broad);
        for (uint32_t place = 0; place < tree->order.count; place++)
            broad->proxies.items[tree->order.items[place]].place = place;
    }
    reach_tree_fill(tree, cpu, reach_of, broad);
    ARRAY_EXTEND(broad->searches, piece_count(tree->fan_count[0], LEAVES_A_SEARCH));
    pool_run_pieces(cpu.pool, tree->fan_count[0], LEAVES_A_SEARCH, search_piece, broad);
    replace_pairs(broad, cpu.pool);

    size_t tests = 0;
    for (size_t i = 0; i < broad->searches.count; i++)
        tests += broad->searches.items[i].tests;
    if (sorts || tests < broad->tests_when_sorted)
        broad->tests_when_sorted = tests;
    broad->wastage =
        sorts ? 0 : broad->wastage + tests - broad->tests_when_sorted + tree->order.count / 2;
    broad->moves = 0;
}

void broad_phase_find(BroadPhase *broad, const Reach *reach) {
    const ReachTree *tree = &broad->tree;
    reach_tree_find_leaves(tree, reach, 0, &broad->leaves);
    broad->found.count = 0;
    for (size_t i = 0; i < broad->leaves.count; i++) {
        uint32_t leaf = broad->leaves.items[i];
        FOR_EACH_BIT(k, tree->meet(&tree->fans[0][leaf], reach)) {
            ARRAY_PUSH(broad->found, tree->order.items[leaf * FAN + k]);
        }
    }
    for (size_t i = 0; i < broad->planes.count; i++)
        if (reaches_plane(reach, &broad->planes.items[i]))
            ARRAY_PUSH(broad->found, broad->planes.items[i].body);
}

void broad_phase_move(BroadPhase *broad, uint32_t body, Reach reach) {
    Proxy *proxy = &broad->proxies.items[body];
    proxy->reach = reach;
    reach_tree_set(&broad->tree, proxy->place, &reach);
    broad->moves++;
    broad_phase_find(broad, &reach);
    for (size_t k = 0; k < broad->found.count; k++) {
        uint32_t other = broad->found.items[k];
        if (other != body && !find_pair(broad, body, other))
            add_pair(broad, body, other);
    }
}

void broad_phase_free(BroadPhase *broad) {
    for (size_t i = 0; i < broad->pairs.count; i++)
        free(broad->pairs.items[i].contact);
    for (size_t i = 0; i < broad->searches.count; i++) {
        free(broad->searches.items[i].leaves.items);
        free(broad->searches.items[i].bodies.items);
    }
    free(broad->searches.items);
    free(broad->proxies.items);
    free(broad->kinds.items);
    free(broad->first_pairs.items);
    free(broad->planes.items);
    free(broad->pairs.items);
    free(broad->old_pairs.items);
    free(broad->leaves.items);
    free(broad->found.items);
    reach_tree_free(&broad->tree);
    *broad = (BroadPhase){0};
}
