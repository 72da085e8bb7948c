#include "physics/audit/contacts.h"

#include "core/geom/bvh.h"
#include "physics/collide/manifold.h"

enum { BODIES_PER_LEAF = 4 };

#define TOUCHING_GAP 0.01

typedef struct {
    Collider collider;
    uint32_t id;
    bool is_fixed;
    double gap, radius; // m; infinite for a plane
} Solid;

typedef ARRAY(Solid) Solids;

static void add_pair(const Solid *a, const Solid *b, ContactPoints *touches) {
    Manifold manifold;
    double gap = scalar_min(a->gap, b->gap);
    collide(&a->collider, &b->collider, gap, gap / 10, &manifold);
    for (int i = 0; i < manifold.count; i++)
        ARRAY_PUSH(*touches, (ContactPoint){manifold.points[i].position, a->id, b->id,
                                            scalar_min(a->radius, b->radius)});
}

static void add_walls(Aabb3d bounds, Solids *planes) {
    // Each turns +y inward.
    const Quat turns[] = {quat_from_turns(vec3_axis(2), -0.25),
                          quat_from_turns(vec3_axis(2), 0.25),
                          QUAT_IDENTITY,
                          quat_from_turns(vec3_axis(2), 0.5),
                          quat_from_turns(vec3_axis(0), 0.25),
                          quat_from_turns(vec3_axis(0), -0.25)};
    for (size_t wall = 0; wall < COUNT_OF(turns); wall++)
        ARRAY_PUSH(*planes,
                   (Solid){{{SHAPE_PLANE}, {wall % 2 ? bounds.max : bounds.min, turns[wall]}},
                           BOUNDS_ID,
                           true,
                           INFINITY,
                           INFINITY});
}

static void sort_bodies(const Model *model, const Frame *frame, Solids *solids, Solids *planes,
                        Bvh *tree) {
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        Shape shape = state_shape(state, body);
        if (body->soft || body->ghost)
            continue;
        Solid solid = {{shape, state->pose}, state->id, body->fixed, INFINITY, INFINITY};
        if (shape.kind == SHAPE_PLANE) {
            ARRAY_PUSH(*planes, solid);
            continue;
        }
        solid.gap = TOUCHING_GAP * vec3_least(shape.half);
        solid.radius = vec3_greatest(shape.half);
        Aabb3d box = aabb3d_expand(shape_bounds(shape, state->pose), solid.gap);
        ARRAY_PUSH(tree->items, (BvhItem){aabb_from_aabb3d(box), (uint32_t)solids->count});
        ARRAY_PUSH(*solids, solid);
    }
}

void touches_find(const Physics *physics, const Model *model, const Frame *frame, Pool *pool,
                  ContactPoints *touches) {
    Solids solids = {0}, planes = {0};
    Bvh tree = {0};
    Indices near = {0};
    sort_bodies(model, frame, &solids, &planes, &tree);
    if (physics->bounds)
        add_walls(*physics->bounds, &planes);
    bvh_build_on(pool, &tree, BODIES_PER_LEAF);
    for (size_t i = 0; solids.count && i < tree.items.count; i++) {
        const BvhItem *item = &tree.items.items[i];
        const Solid *own = &solids.items[item->id];
        if (own->is_fixed)
            continue;
        bvh_query(&tree, &item->box, &near);
        for (size_t k = 0; k < near.count; k++) {
            const Solid *other = &solids.items[near.items[k]];
            if (other->is_fixed || (other > own && (physics->collisions || frame->is_snapshot)))
                add_pair(own, other, touches);
        }
        for (size_t k = 0; k < planes.count; k++)
            add_pair(own, &planes.items[k], touches);
    }
    free(near.items);
    bvh_free(&tree);
    free(planes.items);
    free(solids.items);
}
