// A parallel BVH query for the deepest overlapping pair.
#include "physics/audit/penetration.h"

#include "physics/collide/manifold.h"

enum { BODIES_PER_LEAF = 4, BODIES_PER_BATCH = 1024 };

// The tree and the list of planes hold indices into the frame's states, which rise as the ids do.
typedef struct {
    PenetrationFinder *finder;
    const Model *model;
    const Frame *frame;
    const Aabb3d *bounds;
} PenetrationQuery;

static const Body *body_at(const PenetrationQuery *query, uint32_t index) {
    return &query->model->bodies.items[query->frame->states.items[index].id];
}

static Collider collider_at(const PenetrationQuery *query, uint32_t index) {
    const BodyState *state = &query->frame->states.items[index];
    return (Collider){body_state_shape(state, body_at(query, index)), state->pose};
}

static void keep_deeper(Penetration *deepest, Penetration other) {
    bool earlier = other.a != deepest->a ? other.a < deepest->a : other.b < deepest->b;
    if (other.depth > deepest->depth || (other.depth == deepest->depth && earlier))
        *deepest = other;
}

static Penetration pair_penetration(const PenetrationQuery *query, uint32_t one, uint32_t other) {
    uint32_t low = one < other ? one : other, high = one < other ? other : one;
    Collider a = collider_at(query, low), b = collider_at(query, high);
    Manifold manifold;
    collide(&a, &b, 0, 0, &manifold);
    const BodyState *states = query->frame->states.items;
    Penetration found = {-manifold.separation, states[low].id, states[high].id};
    bool is_allowed = found.depth > 0 &&
                      model_filters_pair(query->model, &query->frame->joint_soft, found.a, found.b);
    return is_allowed ? (Penetration){0} : found;
}

static Penetration bounds_penetration(const PenetrationQuery *query, uint32_t index) {
    Collider collider = collider_at(query, index);
    Aabb3d box = shape_bounds(collider.shape, collider.pose), bounds = *query->bounds;
    Vec3 beyond = vec3_max(vec3_sub(bounds.min, box.min), vec3_sub(box.max, bounds.max));
    return (Penetration){vec3_max_component(beyond), query->frame->states.items[index].id,
                         BOUNDS_ID};
}

// Bodies are taken in the tree's order, so that one query leaves the cache ready for the next.
static void query_batch(void *context, PoolRange batch) {
    const PenetrationQuery *query = context;
    PenetrationFinder *finder = query->finder;
    Penetration deepest = {0};
    Indices near = {0};
    for (size_t i = batch.first; i < batch.end; i++) {
        const BvhItem *item = &finder->tree.items.items[i];
        if (body_at(query, item->id)->fixed)
            continue;
        bvh_query(&finder->tree, &item->box, &near);
        for (size_t k = 0; k < near.count; k++)
            if (near.items[k] > item->id || body_at(query, near.items[k])->fixed)
                keep_deeper(&deepest, pair_penetration(query, item->id, near.items[k]));
        for (size_t k = 0; k < finder->planes.count; k++)
            keep_deeper(&deepest, pair_penetration(query, item->id, finder->planes.items[k]));
        if (query->bounds)
            keep_deeper(&deepest, bounds_penetration(query, item->id));
    }
    free(near.items);
    finder->batches.items[batch.index] = deepest;
}

Penetration penetration_find(PenetrationFinder *finder, const Model *model, const Frame *frame,
                             const Aabb3d *bounds, Pool *pool) {
    PenetrationQuery query = {finder, model, frame, bounds};
    finder->tree.items.count = finder->planes.count = 0;
    for (uint32_t index = 0; index < frame->states.count; index++) {
        Collider body = collider_at(&query, index);
        if (body_at(&query, index)->soft || body_at(&query, index)->ghost)
            continue;
        if (body.shape.kind == SHAPE_PLANE)
            ARRAY_PUSH(finder->planes, index);
        else
            ARRAY_PUSH(finder->tree.items,
                       (BvhItem){aabb_from_aabb3d(shape_bounds(body.shape, body.pose)), index});
    }
    bvh_build(&finder->tree, BODIES_PER_LEAF);
    size_t batches = pool_range_count(finder->tree.items.count, BODIES_PER_BATCH);
    ARRAY_RESIZE(finder->batches, batches);
    pool_run_ranges(pool, finder->tree.items.count, BODIES_PER_BATCH, query_batch, &query);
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
