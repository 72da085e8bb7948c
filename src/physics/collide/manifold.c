// One manifold for any pair of shapes, for callers that keep no state.
#include "physics/collide/convex_contacts.h"
#include "physics/collide/narrow_phase.h"

static void collide_plane_with_box(const Collider *plane, const Collider *box, double margin,
                                   Manifold *manifold) {
    manifold->normal = quat_rotate(plane->pose.orientation, PLANE_NORMAL);
    double height =
        shape_distance(plane->shape, pose_body_from_world(plane->pose, box->pose.position));
    Mat3 axes = quat_to_mat3(box->pose.orientation);
    manifold->separation = INFINITY;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 signs = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        Vec3 arm = mat3_apply(&axes, vec3_mul(signs, box->shape.half));
        double gap = height + vec3_dot(arm, manifold->normal);
        manifold->separation = scalar_min(manifold->separation, gap);
        Vec3 position =
            vec3_add_scaled(vec3_add(box->pose.position, arm), manifold->normal, -gap / 2);
        manifold_add(manifold, position, gap, margin);
    }
}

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
    manifold->count = 0;
    if (!has_single_normal(a->shape.kind, b->shape.kind)) {
        collide_deepest_point(a, b, (ContactQuery){margin, 0, slop}, manifold);
    } else if (b->shape.kind == SHAPE_SPHERE) {
        collide_with_sphere(a, b, (ContactQuery){margin, 0, slop}, manifold);
    } else if (a->shape.kind == SHAPE_SPHERE || b->shape.kind == SHAPE_PLANE) {
        collide(b, a, margin, slop, manifold);
        manifold->normal = vec3_negate(manifold->normal);
    } else if (a->shape.kind == SHAPE_PLANE) {
        collide_plane_with_box(a, b, margin, manifold);
    } else {
        Convex first, second;
        convex_from_collider(a, &first);
        convex_from_collider(b, &second);
        collide_boxes_by_sat(&first, &second, margin, slop, manifold);
    }
}
