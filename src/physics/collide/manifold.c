// Manifolds for pairs with a sphere or a plane, and the dispatch on the kinds of shape.
#include "physics/collide/manifold.h"

#include "physics/collide/narrow_phase.h"

// A sphere against anything is one look-up in the other's signed distance function.
static void collide_with_sphere(const Collider *other, const Collider *sphere, double margin,
                                Manifold *manifold) {
    // Two spheres need no rotation, which is most of the cost.
    bool both_spheres = other->shape.kind == SHAPE_SPHERE;
    Vec3 centre = vec3_sub(sphere->pose.position, other->pose.position);
    if (!both_spheres)
        centre = quat_unrotate(other->pose.orientation, centre);
    double radius = shape_radius(sphere->shape);
    double gap = manifold->separation = shape_distance(other->shape, centre) - radius;
    Vec3 normal = shape_normal(other->shape, centre);
    manifold->normal = both_spheres ? normal : quat_rotate(other->pose.orientation, normal);
    manifold_add(manifold,
                 vec3_add_scaled(sphere->pose.position, manifold->normal, -radius - gap / 2), gap,
                 margin);
}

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

// Such pairs have no single normal, so only their deepest point is given.
__attribute__((noinline)) static void collide_deepest_point(const Collider *a, const Collider *b,
                                                            ContactQuery query,
                                                            Manifold *manifold) {
    ContactSet found = {0};
    narrow_phase_collide(a, b, query, &found);
    ContactPoint deepest = {.normal = PLANE_NORMAL, .gap = INFINITY};
    for (size_t i = 0; i < found.points.count; i++)
        deepest = found.points.items[i].gap < deepest.gap ? found.points.items[i] : deepest;
    contact_set_free(&found);
    manifold->normal = deepest.normal;
    manifold->separation = scalar_min(deepest.gap, query.margin);
    manifold_add(manifold, deepest.position, deepest.gap, query.margin);
}

void collide(const Collider *a, const Collider *b, double margin, double slop, Manifold *manifold) {
    manifold->count = 0;
    if (!has_single_normal(a->shape.kind, b->shape.kind)) {
        collide_deepest_point(a, b, (ContactQuery){margin, 0, slop}, manifold);
    } else if (b->shape.kind == SHAPE_SPHERE) {
        collide_with_sphere(a, b, margin, manifold);
    } else if (a->shape.kind == SHAPE_SPHERE || b->shape.kind == SHAPE_PLANE) {
        collide(b, a, margin, slop, manifold);
        manifold->normal = vec3_negate(manifold->normal);
    } else if (a->shape.kind == SHAPE_PLANE) {
        collide_plane_with_box(a, b, margin, manifold);
    } else {
        collide_boxes(a, b, margin, slop, manifold);
    }
}
