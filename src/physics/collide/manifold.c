// One manifold for any pair of shapes, for callers that keep no state.
#include "physics/collide/convex_contacts.h"
#include "physics/collide/narrow_phase.h"

__attribute__((noinline)) static void collide_deepest_point(const Collider *a, const Collider *b,
                                                            ContactQuery query,
                                                            Manifold *manifold) {
    ManifoldSet found = {0};
    collide_manifolds(a, b, query, &(SeparationCache){0}, &found);
    ManifoldPoint deepest = {.gap = INFINITY};
    manifold->normal = PLANE_NORMAL;
    manifold->separation = found.separation;
    for (size_t i = 0; i < found.manifolds.count; i++) {
        const Manifold *patch = &found.manifolds.items[i];
        for (int k = 0; k < patch->count; k++) {
            manifold->normal =
                patch->points[k].gap < deepest.gap ? patch->normal : manifold->normal;
            deepest = patch->points[k].gap < deepest.gap ? patch->points[k] : deepest;
        }
    }
    if (found.manifolds.count)
        manifold_add(manifold, deepest.position, deepest.gap, query.margin);
    manifold_set_free(&found);
}

void collide(const Collider *a, const Collider *b, double margin, double slop, Manifold *manifold) {
    ShapeKind kind = a->shape.kind, other = b->shape.kind;
    ContactQuery query = {margin, 0, slop};
    manifold->count = 0;
    if (other == SHAPE_SPHERE && !SHAPE_TRAITS[kind].has_data) {
        collide_with_sphere(a, b, query, manifold);
    } else if ((kind == SHAPE_SPHERE && !SHAPE_TRAITS[other].has_data) ||
               (kind == SHAPE_BOX && other == SHAPE_PLANE)) {
        collide(b, a, margin, slop, manifold);
        manifold->normal = vec3_negate(manifold->normal);
    } else if (other == SHAPE_BOX && (kind == SHAPE_BOX || kind == SHAPE_PLANE)) {
        Convex first, second;
        convex_from_collider(b, &second);
        if (kind == SHAPE_PLANE) {
            collide_plane_convex(a, &second, (ContactQuery){margin, 1, slop}, manifold);
            return;
        }
        convex_from_collider(a, &first);
        collide_boxes_by_sat(&first, &second, margin, slop, manifold);
    } else {
        collide_deepest_point(a, b, query, manifold);
    }
}
