// Takes two shapes apart, down to the pairs of convex pieces that are near each other.
#include "physics/collide/narrow_phase.h"

#include "core/geom/shape_data.h"
#include "core/math/mat3.h"
#include "physics/collide/convex_contacts.h"

// More than the angle within which fragments take faces to lie flat, rad.
#define SPARE_ANGLE 0.03

static void find_between(const Collider *a, const Collider *b, ContactQuery query,
                         Touchpoints *found);

// A mesh in the world.
typedef struct {
    const TriMesh *surface;
    Vec3 position;
    Mat3 axes;
    double scale;
} Situated;

static Situated situate(const Collider *collider) {
    return (Situated){&collider->shape.shape_data->surface, collider->pose.position,
                      quat_to_mat3(collider->pose.orientation), shape_data_scale(collider->shape)};
}

static Vec3 world_from_mesh(const Situated *mesh, Vec3 point) {
    return vec3_add_scaled(mesh->position, mat3_apply(&mesh->axes, point), mesh->scale);
}

static Vec3 mesh_from_world(const Situated *mesh, Vec3 point) {
    return vec3_scale(mat3_apply_transposed(&mesh->axes, vec3_sub(point, mesh->position)),
                      1 / mesh->scale);
}

// How far the surface that collides lies beyond the mesh's points, m.
static double padding_of(const Situated *mesh) {
    return mesh->surface->closed ? 0 : mesh->scale * mesh->surface->skin;
}

static void set_fragment(const Situated *mesh, uint32_t triangle, Fragment *fragment) {
    const TriMesh *surface = mesh->surface;
    fragment->convex.kind = CONVEX_TRIANGLE;
    fragment->convex.radius = mesh->scale * surface->skin;
    for (int k = 0; k < 3; k++)
        fragment->convex.corners.at[k] = world_from_mesh(
            mesh, trimesh_core(surface)[surface->mesh.triangles.items[triangle].at[k]]);
    fragment->surface = surface;
    fragment->triangle = triangle;
    fragment->axes = &mesh->axes;
}

static void plane_with_point(const Collider *plane, Vec3 normal, Vec3 point, double radius,
                             ContactQuery query, Touchpoints *found) {
    double gap = vec3_dot(vec3_sub(point, plane->pose.position), normal) - radius;
    touchpoints_add(found, vec3_add_scaled(point, normal, -radius - gap / 2), normal, gap, query);
}

static void plane_with_mesh(const Collider *plane, const Collider *other, ContactQuery query,
                            Touchpoints *found) {
    Vec3 normal = quat_rotate(plane->pose.orientation, PLANE_NORMAL);
    Situated mesh = situate(other);
    double height = vec3_dot(vec3_sub(mesh.position, plane->pose.position), normal);
    trimesh_points_beyond(mesh.surface, mat3_apply_transposed(&mesh.axes, vec3_negate(normal)),
                          (height - padding_of(&mesh) - query.margin) / mesh.scale,
                          &found->scratch);
    for (size_t i = 0; i < found->scratch.count; i++)
        plane_with_point(
            plane, normal,
            world_from_mesh(&mesh, mesh.surface->mesh.points.items[found->scratch.items[i]]),
            padding_of(&mesh), query, found);
}

// A plane cannot be crossed unnoticed, so a cylinder keeps its sharp rims.
static void plane_with_convex(const Collider *plane, const Collider *other, ContactQuery query,
                              Touchpoints *found) {
    Vec3 normal = quat_rotate(plane->pose.orientation, PLANE_NORMAL);
    Convex convex = convex_of(other);
    if (convex.kind == CONVEX_CYLINDER) {
        convex.half = other->shape.half;
        convex.radius = 0;
    }
    Feature feature;
    convex_feature(&convex, vec3_negate(normal), &feature);
    for (int k = 0; k < feature.count; k++)
        plane_with_point(plane, normal, feature.corners[k], convex.radius, query, found);
}

// A ball whose centre is inside a solid leaves by the nearest way. Returns whether it is inside.
static bool mesh_holds_ball(const Situated *mesh, const Collider *ball, ContactQuery query,
                            Touchpoints *found) {
    Vec3 centre = mesh_from_world(mesh, ball->pose.position), normal;
    if (!trimesh_holds(mesh->surface, centre))
        return false;
    double radius = shape_radius(ball->shape);
    double gap = mesh->scale * trimesh_distance(mesh->surface, centre, &normal) - radius;
    normal = mat3_apply(&mesh->axes, normal);
    touchpoints_add(found, vec3_add_scaled(ball->pose.position, normal, -radius - gap / 2), normal,
                    gap, query);
    return true;
}

static void mesh_with_convex(const Collider *owner, const Collider *other, ContactQuery query,
                             Touchpoints *found) {
    Situated mesh = situate(owner);
    if (other->shape.kind == SHAPE_SPHERE && mesh_holds_ball(&mesh, other, query, found))
        return;
    Pose seen = pose_within(owner->pose, other->pose);
    Aabb3d near = aabb3d_expand(shape_bounds(other->shape, seen), query.margin + padding_of(&mesh));
    Aabb box = aabb_from_aabb3d(
        (Aabb3d){vec3_scale(near.min, 1 / mesh.scale), vec3_scale(near.max, 1 / mesh.scale)});
    bvh_query(&mesh.surface->tree, &box, &found->scratch);
    Fragment triangle = {0}, convex = {convex_of(other)};
    for (size_t i = 0; i < found->scratch.count; i++) {
        set_fragment(&mesh, found->scratch.items[i], &triangle);
        fragments_touch(&triangle, &convex, query, found);
    }
}

// Two meshes' trees, with the second as the first sees it, in the first's units.
typedef struct {
    Situated a, b;
    Vec3 shift;
    Mat3 turn, spread; // the latter has the sizes of the former's entries
    double ratio, reach;
    ContactQuery query;
    Touchpoints *found;
    Fragment of_a, of_b;
} MeshPair;

// No more than the distance between them.
static double room_between(const MeshPair *meshes, const Aabb *first, const Aabb *second) {
    Aabb3d a = aabb_to_aabb3d(first), b = aabb_to_aabb3d(second);
    Vec3 half_a = vec3_sub(a.max, aabb3d_centre(a));
    Vec3 half_b = vec3_scale(vec3_sub(b.max, aabb3d_centre(b)), meshes->ratio);
    Vec3 apart = vec3_add_scaled(vec3_sub(meshes->shift, aabb3d_centre(a)),
                                 mat3_apply(&meshes->turn, aabb3d_centre(b)), meshes->ratio);
    Vec3 along_a = vec3_sub(vec3_abs(apart), vec3_add(half_a, mat3_apply(&meshes->spread, half_b)));
    if (vec3_greatest(along_a) > meshes->reach)
        return INFINITY;
    Vec3 along_b = vec3_sub(vec3_abs(mat3_apply_transposed(&meshes->turn, apart)),
                            vec3_add(half_b, mat3_apply_transposed(&meshes->spread, half_a)));
    return scalar_max(vec3_greatest(along_a), vec3_greatest(along_b));
}

static NormalCone cone_of(const Situated *mesh, const BvhNode *node) {
    return mesh->surface->cones.items[node - mesh->surface->tree.nodes.items];
}

static bool may_face(const MeshPair *meshes, const BvhNode *a, const BvhNode *b) {
    NormalCone first = cone_of(&meshes->a, a), second = cone_of(&meshes->b, b);
    double angle = first.angle + second.angle + meshes->query.turn + SPARE_ANGLE,
           square = angle * angle;
    if (angle >= PI / 2)
        return true;
    double cosine = -vec3_dot(first.axis, mat3_apply(&meshes->turn, second.axis));
    bool is_one_sided = meshes->a.surface->closed && meshes->b.surface->closed;
    return (is_one_sided ? cosine : fabs(cosine)) >= 1 - square / 2;
}

// Whether all of `other` lies so far to one side of the facet's plane.
static bool is_clear_of(const Facet *facet, const Facet *other, double reach) {
    Vec3 normal = facet_normal(facet), heights = {0};
    for (int k = 0; k < 3; k++)
        heights = vec3_add_scaled(heights, vec3_axis(k),
                                  vec3_dot(vec3_sub(other->at[k], facet->at[0]), normal));
    double least = scalar_max(vec3_least(heights), -vec3_greatest(heights));
    return least > 0 && least * least > reach * reach * vec3_dot(normal, normal);
}

static void meet_leaves(MeshPair *meshes, const BvhNode *a, const BvhNode *b) {
    const Convex *first = &meshes->of_a.convex, *second = &meshes->of_b.convex;
    for (uint32_t i = a->first; i < a->first + a->count; i++) {
        set_fragment(&meshes->a, meshes->a.surface->tree.items.items[i].id, &meshes->of_a);
        for (uint32_t k = b->first; k < b->first + b->count; k++) {
            set_fragment(&meshes->b, meshes->b.surface->tree.items.items[k].id, &meshes->of_b);
            double reach = first->radius + second->radius + meshes->query.margin;
            if (!is_clear_of(&first->corners, &second->corners, reach) &&
                !is_clear_of(&second->corners, &first->corners, reach))
                fragments_touch(&meshes->of_a, &meshes->of_b, meshes->query, meshes->found);
        }
    }
}

static void meet_nodes(MeshPair *meshes, const BvhNode *a, const BvhNode *b) {
    // Meshes that have crossed must be parted whichever way they face.
    double room = room_between(meshes, &a->box, &b->box);
    if (room > meshes->reach || (room > 0 && !may_face(meshes, a, b)))
        return;
    if (a->count && b->count) {
        meet_leaves(meshes, a, b);
        return;
    }
    bool opens_a =
        b->count || (!a->count && aabb_half_area(a->box) >
                                      meshes->ratio * meshes->ratio * aabb_half_area(b->box));
    for (uint32_t side = 0; side < 2; side++)
        meet_nodes(meshes, opens_a ? &meshes->a.surface->tree.nodes.items[a->first + side] : a,
                   opens_a ? b : &meshes->b.surface->tree.nodes.items[b->first + side]);
}

static void mesh_with_mesh(const Collider *a, const Collider *b, ContactQuery query,
                           Touchpoints *found) {
    MeshPair meshes = {situate(a), situate(b), .query = query, .found = found};
    meshes.shift = mesh_from_world(&meshes.a, b->pose.position);
    meshes.turn = mat3_mul(mat3_transpose(meshes.a.axes), meshes.b.axes);
    for (int k = 0; k < 3; k++)
        meshes.spread.column[k] = vec3_abs(meshes.turn.column[k]);
    meshes.ratio = meshes.b.scale / meshes.a.scale;
    meshes.reach = (query.margin + padding_of(&meshes.a) + padding_of(&meshes.b)) / meshes.a.scale;
    meet_nodes(&meshes, meshes.a.surface->tree.nodes.items, meshes.b.surface->tree.nodes.items);
}

static void compound_with(const Collider *compound, const Collider *other, ContactQuery query,
                          Touchpoints *found) {
    for (uint32_t index = 0; index < compound->shape.shape_data->parts.count; index++) {
        Part part = part_in_world(compound->shape, compound->pose, index);
        size_t first = found->points.count;
        find_between(&(Collider){part.shape, part.pose}, other, query, found);
        for (size_t i = first; i < found->points.count; i++)
            found->points.items[i].part_a = index;
    }
}

// The shape that is taken apart goes first.
static int precedence(ShapeKind kind) {
    return kind == SHAPE_COMPOUND ? 3 : kind == SHAPE_PLANE ? 2 : SHAPE_TRAITS[kind].has_data;
}

static void find_reversed(const Collider *a, const Collider *b, ContactQuery query,
                          Touchpoints *found) {
    size_t first = found->points.count;
    find_between(b, a, query, found);
    for (size_t i = first; i < found->points.count; i++)
        found->points.items[i] = touchpoint_reversed(found->points.items[i]);
}

static void find_between(const Collider *a, const Collider *b, ContactQuery query,
                         Touchpoints *found) {
    ShapeKind first = a->shape.kind, second = b->shape.kind;
    if (first != SHAPE_PLANE && second != SHAPE_PLANE &&
        vec3_distance(a->pose.position, b->pose.position) >
            shape_outer_radius(a->shape) + shape_outer_radius(b->shape) + query.margin)
        return;
    if (has_one_normal(first, second)) {
        Manifold manifold;
        collide(a, b, query.margin, query.slop, &manifold);
        for (int k = 0; k < manifold.count; k++)
            touchpoints_add(found, manifold.points[k].position, manifold.normal,
                            manifold.points[k].gap, query);
    } else if (precedence(second) > precedence(first)) {
        find_reversed(a, b, query, found);
    } else if (first == SHAPE_COMPOUND) {
        compound_with(a, b, query, found);
    } else if (first == SHAPE_PLANE) {
        (b->shape.shape_data ? plane_with_mesh : plane_with_convex)(a, b, query, found);
    } else if (a->shape.shape_data) {
        (b->shape.shape_data ? mesh_with_mesh : mesh_with_convex)(a, b, query, found);
    } else {
        fragments_touch(&(Fragment){convex_of(a)}, &(Fragment){convex_of(b)}, query, found);
    }
}

void touchpoints_find(const Collider *a, const Collider *b, ContactQuery query,
                      Touchpoints *found) {
    found->points.count = 0;
    find_between(a, b, query, found);
}
