#include "physics/audit/penetration.h"

#include "physics/collide/manifold.h"

enum { BODIES_PER_LEAF = 4, BODIES_PER_BATCH = 1024 };

// The tree and the list of planes hold places in the frame's states, which rise as the ids do.
typedef struct {
    PenetrationFinder *finder;
    const Model *model;
    const Frame *frame;
    const Aabb3d *bounds;
} Search;

static const Body *body_at(const Search *search, uint32_t place) {
    return &search->model->bodies.items[search->frame->states.items[place].id];
}

static Collider collider_at(const Search *search, uint32_t place) {
    const BodyState *state = &search->frame->states.items[place];
    return (Collider){state_shape(state, body_at(search, place)), state->pose};
}

static void keep_deeper(Penetration *deepest, Penetration other) {
    bool earlier = other.a != deepest->a ? other.a < deepest->a : other.b < deepest->b;
    if (other.depth > deepest->depth || (other.depth == deepest->depth && earlier))
        *deepest = other;
}

static Penetration between(const Search *search, uint32_t one, uint32_t other) {
    uint32_t low = one < other ? one : other, high = one < other ? other : one;
    Collider a = collider_at(search, low), b = collider_at(search, high);
    Manifold manifold;
    collide(&a, &b, 0, 0, &manifold);
    const BodyState *states = search->frame->states.items;
    Penetration found = {-manifold.separation, states[low].id, states[high].id};
    bool is_meant = found.depth > 0 &&
                    model_lets_overlap(search->model, &search->frame->joint_soft, found.a, found.b);
    return is_meant ? (Penetration){0} : found;
}

static Penetration beyond_bounds(const Search *search, uint32_t place) {
    Collider collider = collider_at(search, place);
    Aabb3d box = shape_bounds(collider.shape, collider.pose), bounds = *search->bounds;
    Vec3 beyond = vec3_max(vec3_sub(bounds.min, box.min), vec3_sub(box.max, bounds.max));
    return (Penetration){vec3_greatest(beyond), search->frame->states.items[place].id, BOUNDS_ID};
}

// Bodies are taken in the tree's order, so that one query leaves the cache ready for the next.
static void search_batch(void *context, Piece batch) {
    const Search *search = context;
    PenetrationFinder *finder = search->finder;
    Penetration deepest = {0};
    Indices near = {0};
    for (size_t i = batch.first; i < batch.end; i++) {
        const BvhItem *item = &finder->tree.items.items[i];
        if (body_at(search, item->id)->fixed)
            continue;
        bvh_query(&finder->tree, &item->box, &near);
        for (size_t k = 0; k < near.count; k++)
            if (near.items[k] > item->id || body_at(search, near.items[k])->fixed)
                keep_deeper(&deepest, between(search, item->id, near.items[k]));
        for (size_t k = 0; k < finder->planes.count; k++)
            keep_deeper(&deepest, between(search, item->id, finder->planes.items[k]));
        if (search->bounds)
            keep_deeper(&deepest, beyond_bounds(search, item->id));
    }
    free(near.items);
    finder->batches.items[batch.index] = deepest;
}

Penetration penetration_find(PenetrationFinder *finder, const Model *model, const Frame *frame,
                             const Aabb3d *bounds, Pool *pool) {
    Search search = {finder, model, frame, bounds};
    finder->tree.items.count = finder->planes.count = 0;
    for (uint32_t place = 0; place < frame->states.count; place++) {
        Collider body = collider_at(&search, place);
        if (body_at(&search, place)->soft || body_at(&search, place)->ghost)
            continue;
        if (body.shape.kind == SHAPE_PLANE)
            ARRAY_PUSH(finder->planes, place);
        else
            ARRAY_PUSH(finder->tree.items,
                       (BvhItem){aabb_from_aabb3d(shape_bounds(body.shape, body.pose)), place});
    }
    bvh_build(&finder->tree, BODIES_PER_LEAF);
    size_t batches = piece_count(finder->tree.items.count, BODIES_PER_BATCH);
    ARRAY_RESIZE(finder->batches, batches);
    pool_run_pieces(pool, finder->tree.items.count, BODIES_PER_BATCH, search_batch, &search);
    Penetration deepest = {0};
    for (size_t batch = 0; batch < batches; batch++)
        keep_deeper(&deepest, finder->batches.items[batch]);
    return deepest;
}

void penetration_finder_free(PenetrationFinder *finder) {
    bvh_free(&finder->tree);
    free(finder->planes.items);
    free(finder->batches.items);
    *finder = (PenetrationFinder){0};
}
