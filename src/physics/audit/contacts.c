// A BVH broad phase and the narrow phase over one frame.
#include "physics/audit/contacts.h"

#include "core/geom/bvh.h"
#include "physics/collide/manifold.h"

enum { BODIES_PER_LEAF = 4 };

#define CONTACT_TOLERANCE 0.01

typedef struct {
    Collider collider;
    uint32_t id;
    bool is_fixed;
    double gap, radius; // m; infinite for a plane
} ContactBody;

typedef ARRAY(ContactBody) ContactBodies;

static void add_pair(const ContactBody *a, const ContactBody *b, FrameContacts *contacts) {
    Manifold manifold;
    double gap = scalar_min(a->gap, b->gap);
    collide(&a->collider, &b->collider, gap, gap / 10, &manifold);
    for (int i = 0; i < manifold.count; i++)
        ARRAY_PUSH(*contacts, (FrameContact){manifold.points[i].position, a->id, b->id,
                                             scalar_min(a->radius, b->radius)});
}

static void add_walls(Aabb3d bounds, ContactBodies *planes) {
    // Each turns +y inward.
    const Quat rotations[] = {quat_from_turns(vec3_axis(2), -0.25),
                              quat_from_turns(vec3_axis(2), 0.25),
                              QUAT_IDENTITY,
                              quat_from_turns(vec3_axis(2), 0.5),
                              quat_from_turns(vec3_axis(0), 0.25),
                              quat_from_turns(vec3_axis(0), -0.25)};
    for (size_t wall = 0; wall < COUNT_OF(rotations); wall++)
        ARRAY_PUSH(*planes, (ContactBody){{{SHAPE_PLANE},
                                           {wall % 2 ? bounds.max : bounds.min, rotations[wall]}},
                                          BOUNDS_ID,
                                          true,
                                          INFINITY,
                                          INFINITY});
}

static void collect_colliders(const Model *model, const Frame *frame, ContactBodies *colliders,
                              ContactBodies *planes, Bvh *tree) {
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        Shape shape = body_state_shape(state, body);
        if (body->soft || body->ghost)
            continue;
        ContactBody entry = {{shape, state->pose}, state->id, body->fixed, INFINITY, INFINITY};
        if (shape.kind == SHAPE_PLANE) {
            ARRAY_PUSH(*planes, entry);
            continue;
        }
        entry.gap = CONTACT_TOLERANCE * vec3_min_component(shape.half);
        entry.radius = vec3_max_component(shape.half);
        Aabb3d box = aabb3d_expand(shape_bounds(shape, state->pose), entry.gap);
        ARRAY_PUSH(tree->items, (BvhItem){aabb_from_aabb3d(box), (uint32_t)colliders->count});
        ARRAY_PUSH(*colliders, entry);
    }
}

void contacts_find(const Physics *physics, const Model *model, const Frame *frame, Pool *pool,
                   FrameContacts *contacts) {
    ContactBodies colliders = {0}, planes = {0};
    Bvh tree = {0};
    Indices near = {0};
    collect_colliders(model, frame, &colliders, &planes, &tree);
    if (physics->bounds)
        add_walls(*physics->bounds, &planes);
    bvh_build_parallel(pool, &tree, BODIES_PER_LEAF);
    for (size_t i = 0; colliders.count && i < tree.items.count; i++) {
        const BvhItem *item = &tree.items.items[i];
        const ContactBody *own = &colliders.items[item->id];
        if (own->is_fixed)
            continue;
        bvh_query(&tree, &item->box, &near);
        for (size_t k = 0; k < near.count; k++) {
            const ContactBody *other = &colliders.items[near.items[k]];
            if (other->is_fixed || (other > own && (physics->collisions || frame->is_snapshot)))
                add_pair(own, other, contacts);
        }
        for (size_t k = 0; k < planes.count; k++)
            add_pair(own, &planes.items[k], contacts);
    }
    free(near.items);
    bvh_free(&tree);
    free(planes.items);
    free(colliders.items);
}
