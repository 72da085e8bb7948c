// Mid-phase and dispatch: decomposes two shapes, through compounds and mesh BVHs, into the pairs of
// convex pieces that are near each other.
#include "physics/collide/narrow_phase.h"

#include "core/geom/shape_data.h"
#include "core/math/mat3.h"
#include "physics/collide/convex_contacts.h"

// More than the angle within which convex_contacts.c takes faces as parallel, rad.
#define CONE_MARGIN 0.03

static void collide_shapes(const Collider *a, const Collider *b, ContactQuery query,
                           ContactSet *found);

// A mesh with its local-to-world transform.
typedef struct {
    const TriMesh *surface;
    Vec3 position;
    Mat3 rotation;
    double scale;
} MeshInstance;

static MeshInstance mesh_instance(const Collider *collider) {
    return (MeshInstance){&collider->shape.shape_data->surface, collider->pose.position,
                          quat_to_mat3(collider->pose.orientation),
                          shape_data_scale(collider->shape)};
}

static Vec3 world_from_mesh(const MeshInstance *mesh, Vec3 point) {
    return vec3_add_scaled(mesh->position, mat3_apply(&mesh->rotation, point), mesh->scale);
}

static Vec3 mesh_from_world(const MeshInstance *mesh, Vec3 point) {
    return vec3_scale(mat3_apply_transposed(&mesh->rotation, vec3_sub(point, mesh->position)),
                      1 / mesh->scale);
}

// How far the collision surface lies beyond the mesh's vertices, m.
static double mesh_padding(const MeshInstance *mesh) {
    return mesh->surface->closed ? 0 : mesh->scale * mesh->surface->skin;
}

static void load_triangle(const MeshInstance *mesh, uint32_t triangle, ConvexPiece *piece) {
    const TriMesh *surface = mesh->surface;
    piece->convex.kind = CONVEX_TRIANGLE;
    piece->convex.radius = mesh->scale * surface->skin;
    for (int k = 0; k < 3; k++)
        piece->convex.vertices.at[k] = world_from_mesh(
            mesh, trimesh_core(surface)[surface->mesh.triangles.items[triangle].at[k]]);
    piece->surface = surface;
    piece->triangle = triangle;
    piece->rotation = &mesh->rotation;
}

static void collide_plane_point(const Collider *plane, Vec3 normal, Vec3 point, double radius,
                                ContactQuery query, ContactSet *found) {
    double gap = vec3_dot(vec3_sub(point, plane->pose.position), normal) - radius;
    contact_set_add(found, vec3_add_scaled(point, normal, -radius - gap / 2), normal, gap, query);
}

static void collide_plane_mesh(const Collider *plane, const Collider *other, ContactQuery query,
                               ContactSet *found) {
    Vec3 normal = quat_rotate(plane->pose.orientation, PLANE_NORMAL);
    MeshInstance mesh = mesh_instance(other);
    double height = vec3_dot(vec3_sub(mesh.position, plane->pose.position), normal);
    trimesh_vertices_beyond(
        mesh.surface, mat3_apply_transposed(&mesh.rotation, vec3_negate(normal)),
        (height - mesh_padding(&mesh) - query.margin) / mesh.scale, &found->scratch);
    for (size_t i = 0; i < found->scratch.count; i++)
        collide_plane_point(
            plane, normal,
            world_from_mesh(&mesh, mesh.surface->mesh.points.items[found->scratch.items[i]]),
            mesh_padding(&mesh), query, found);
}

// Nothing can tunnel through a plane, so a cylinder needs no convex radius and keeps its sharp
// rims.
static void collide_plane_convex(const Collider *plane, const Collider *other, ContactQuery query,
                                 ContactSet *found) {
    Vec3 normal = quat_rotate(plane->pose.orientation, PLANE_NORMAL);
    Convex convex = convex_from_collider(other);
    if (convex.kind == CONVEX_CYLINDER) {
        convex.half = other->shape.half;
        convex.radius = 0;
    }
    ConvexFeature feature;
    convex_feature(&convex, vec3_negate(normal), &feature);
    for (int k = 0; k < feature.count; k++)
        collide_plane_point(plane, normal, feature.vertices[k], convex.radius, query, found);
}

// A sphere whose centre is inside a closed mesh leaves by the closest point. Returns whether it is
// inside.
static bool collide_sphere_inside_mesh(const MeshInstance *mesh, const Collider *sphere,
                                       ContactQuery query, ContactSet *found) {
    Vec3 centre = mesh_from_world(mesh, sphere->pose.position), normal;
    if (!trimesh_contains(mesh->surface, centre))
        return false;
    double radius = shape_radius(sphere->shape);
    double gap = mesh->scale * trimesh_distance(mesh->surface, centre, &normal) - radius;
    normal = mat3_apply(&mesh->rotation, normal);
    contact_set_add(found, vec3_add_scaled(sphere->pose.position, normal, -radius - gap / 2),
                    normal, gap, query);
    return true;
}

static void collide_mesh_convex(const Collider *owner, const Collider *other, ContactQuery query,
                                ContactSet *found) {
    MeshInstance mesh = mesh_instance(owner);
    if (other->shape.kind == SHAPE_SPHERE && collide_sphere_inside_mesh(&mesh, other, query, found))
        return;
    Pose relative = pose_relative(owner->pose, other->pose);
    Aabb3d bounds =
        aabb3d_expand(shape_bounds(other->shape, relative), query.margin + mesh_padding(&mesh));
    Aabb box = aabb_from_aabb3d(
        (Aabb3d){vec3_scale(bounds.min, 1 / mesh.scale), vec3_scale(bounds.max, 1 / mesh.scale)});
    bvh_query(&mesh.surface->tree, &box, &found->scratch);
    ConvexPiece triangle = {0}, convex = {convex_from_collider(other)};
    for (size_t i = 0; i < found->scratch.count; i++) {
        load_triangle(&mesh, found->scratch.items[i], &triangle);
        collide_convex_pieces(&triangle, &convex, query, found);
    }
}

// Traversal of two BVHs, with b expressed in a's local frame and units.
typedef struct {
    MeshInstance a, b;
    Vec3 translation;
    Mat3 rotation, abs_rotation;
    double scale, margin;
    ContactQuery query;
    ContactSet *found;
    ConvexPiece piece_a, piece_b;
} MeshPair;

// A lower bound on the distance between two nodes' boxes, from their six face axes.
static double obb_separation(const MeshPair *meshes, const Aabb *first, const Aabb *second) {
    Aabb3d a = aabb_to_aabb3d(first), b = aabb_to_aabb3d(second);
    Vec3 half_a = vec3_sub(a.max, aabb3d_centre(a));
    Vec3 half_b = vec3_scale(vec3_sub(b.max, aabb3d_centre(b)), meshes->scale);
    Vec3 offset = vec3_add_scaled(vec3_sub(meshes->translation, aabb3d_centre(a)),
                                  mat3_apply(&meshes->rotation, aabb3d_centre(b)), meshes->scale);
    Vec3 along_a =
        vec3_sub(vec3_abs(offset), vec3_add(half_a, mat3_apply(&meshes->abs_rotation, half_b)));
    if (vec3_max_component(along_a) > meshes->margin)
        return INFINITY;
    Vec3 along_b = vec3_sub(vec3_abs(mat3_apply_transposed(&meshes->rotation, offset)),
                            vec3_add(half_b, mat3_apply_transposed(&meshes->abs_rotation, half_a)));
    return scalar_max(vec3_max_component(along_a), vec3_max_component(along_b));
}

static NormalCone node_cone(const MeshInstance *mesh, const BvhNode *node) {
    return mesh->surface->cones.items[node - mesh->surface->tree.nodes.items];
}

static bool cones_may_oppose(const MeshPair *meshes, const BvhNode *a, const BvhNode *b) {
    NormalCone first = node_cone(&meshes->a, a), second = node_cone(&meshes->b, b);
    double angle = first.angle + second.angle + meshes->query.max_rotation + CONE_MARGIN,
           angle_squared = angle * angle;
    if (angle >= PI / 2)
        return true;
    double cosine = -vec3_dot(first.axis, mat3_apply(&meshes->rotation, second.axis));
    bool is_one_sided = meshes->a.surface->closed && meshes->b.surface->closed;
    return (is_one_sided ? cosine : fabs(cosine)) >= 1 - angle_squared / 2;
}

// Whether all of `other` lies more than `margin` to one side of the facet's plane.
static bool is_separated_by_plane(const Facet *facet, const Facet *other, double margin) {
    Vec3 normal = facet_normal(facet), heights = {0};
    for (int k = 0; k < 3; k++)
        heights = vec3_add_scaled(heights, vec3_axis(k),
                                  vec3_dot(vec3_sub(other->at[k], facet->at[0]), normal));
    double distance = scalar_max(vec3_min_component(heights), -vec3_max_component(heights));
    return distance > 0 && distance * distance > margin * margin * vec3_dot(normal, normal);
}

static void collide_leaves(MeshPair *meshes, const BvhNode *a, const BvhNode *b) {
    const Convex *first = &meshes->piece_a.convex, *second = &meshes->piece_b.convex;
    for (uint32_t i = a->first; i < a->first + a->count; i++) {
        load_triangle(&meshes->a, meshes->a.surface->tree.items.items[i].id, &meshes->piece_a);
        for (uint32_t k = b->first; k < b->first + b->count; k++) {
            load_triangle(&meshes->b, meshes->b.surface->tree.items.items[k].id, &meshes->piece_b);
            double margin = first->radius + second->radius + meshes->query.margin;
            if (!is_separated_by_plane(&first->vertices, &second->vertices, margin) &&
                !is_separated_by_plane(&second->vertices, &first->vertices, margin))
                collide_convex_pieces(&meshes->piece_a, &meshes->piece_b, meshes->query,
                                      meshes->found);
        }
    }
}

static void collide_nodes(MeshPair *meshes, const BvhNode *a, const BvhNode *b) {
    // Meshes that already overlap must be separated whichever way they face.
    double separation = obb_separation(meshes, &a->box, &b->box);
    if (separation > meshes->margin || (separation > 0 && !cones_may_oppose(meshes, a, b)))
        return;
    if (a->count && b->count) {
        collide_leaves(meshes, a, b);
        return;
    }
    bool descend_a =
        b->count || (!a->count && aabb_half_area(a->box) >
                                      meshes->scale * meshes->scale * aabb_half_area(b->box));
    for (uint32_t side = 0; side < 2; side++)
        collide_nodes(meshes, descend_a ? &meshes->a.surface->tree.nodes.items[a->first + side] : a,
                      descend_a ? b : &meshes->b.surface->tree.nodes.items[b->first + side]);
}

static void collide_mesh_mesh(const Collider *a, const Collider *b, ContactQuery query,
                              ContactSet *found) {
    MeshPair meshes = {mesh_instance(a), mesh_instance(b), .query = query, .found = found};
    meshes.translation = mesh_from_world(&meshes.a, b->pose.position);
    meshes.rotation = mat3_mul(mat3_transpose(meshes.a.rotation), meshes.b.rotation);
    for (int k = 0; k < 3; k++)
        meshes.abs_rotation.column[k] = vec3_abs(meshes.rotation.column[k]);
    meshes.scale = meshes.b.scale / meshes.a.scale;
    meshes.margin =
        (query.margin + mesh_padding(&meshes.a) + mesh_padding(&meshes.b)) / meshes.a.scale;
    collide_nodes(&meshes, meshes.a.surface->tree.nodes.items, meshes.b.surface->tree.nodes.items);
}

static void collide_compound(const Collider *compound, const Collider *other, ContactQuery query,
                             ContactSet *found) {
    for (uint32_t index = 0; index < compound->shape.shape_data->parts.count; index++) {
        Part part = shape_part_in_world(compound->shape, compound->pose, index);
        size_t first = found->points.count;
        collide_shapes(&(Collider){part.shape, part.pose}, other, query, found);
        for (size_t i = first; i < found->points.count; i++)
            found->points.items[i].part_a = index;
    }
}

// The shape that is decomposed goes first.
static int precedence(ShapeKind kind) {
    return kind == SHAPE_COMPOUND ? 3 : kind == SHAPE_PLANE ? 2 : SHAPE_TRAITS[kind].has_data;
}

static void collide_flipped(const Collider *a, const Collider *b, ContactQuery query,
                            ContactSet *found) {
    size_t first = found->points.count;
    collide_shapes(b, a, query, found);
    for (size_t i = first; i < found->points.count; i++)
        found->points.items[i] = contact_point_flipped(found->points.items[i]);
}

static void collide_shapes(const Collider *a, const Collider *b, ContactQuery query,
                           ContactSet *found) {
    ShapeKind first = a->shape.kind, second = b->shape.kind;
    if (first != SHAPE_PLANE && second != SHAPE_PLANE &&
        vec3_distance(a->pose.position, b->pose.position) >
            shape_bounding_radius(a->shape) + shape_bounding_radius(b->shape) + query.margin)
        return;
    if (has_single_normal(first, second)) {
        Manifold manifold;
        collide(a, b, query.margin, query.slop, &manifold);
        for (int k = 0; k < manifold.count; k++)
            contact_set_add(found, manifold.points[k].position, manifold.normal,
                            manifold.points[k].gap, query);
    } else if (precedence(second) > precedence(first)) {
        collide_flipped(a, b, query, found);
    } else if (first == SHAPE_COMPOUND) {
        collide_compound(a, b, query, found);
    } else if (first == SHAPE_PLANE) {
        (b->shape.shape_data ? collide_plane_mesh : collide_plane_convex)(a, b, query, found);
    } else if (a->shape.shape_data) {
        (b->shape.shape_data ? collide_mesh_mesh : collide_mesh_convex)(a, b, query, found);
    } else {
        collide_convex_pieces(&(ConvexPiece){convex_from_collider(a)},
                              &(ConvexPiece){convex_from_collider(b)}, query, found);
    }
}

void narrow_phase_collide(const Collider *a, const Collider *b, ContactQuery query,
                          ContactSet *found) {
    found->points.count = 0;
    collide_shapes(a, b, query, found);
}

static Manifold *manifold_for(ManifoldSet *found, const ContactPoint *point) {
    for (size_t i = 0; i < found->manifolds.count; i++) {
        Manifold *manifold = &found->manifolds.items[i];
        if (manifold->part_a == point->part_a && manifold->part_b == point->part_b &&
            vec3_dot(manifold->normal, point->normal) > 0.9986)
            return manifold;
    }
    size_t index = ARRAY_PUSH(found->manifolds, (Manifold){point->normal, point->gap, 0, 0.541,
                                                           point->part_a, point->part_b});
    return &found->manifolds.items[index];
}

void collide_manifolds(const Collider *a, const Collider *b, ContactQuery query,
                       SeparationCache *cache, ManifoldSet *found) {
    (void)cache;
    found->manifolds.count = 0;
    if (has_single_normal(a->shape.kind, b->shape.kind)) {
        Manifold *manifold = ARRAY_RESERVE(found->manifolds, 1);
        collide(a, b, query.margin, query.slop, manifold);
        manifold->twist_ratio = manifold->count > 2 ? 0.541 : 0.5;
        manifold->part_a = manifold->part_b = 0;
        found->manifolds.count = manifold->count > 0;
        found->separation = manifold->separation;
        return;
    }
    narrow_phase_collide(a, b, query, &found->scratch);
    contact_set_reduce(&found->scratch, query);
    found->separation = query.margin;
    for (size_t i = 0; i < found->scratch.points.count; i++) {
        const ContactPoint *point = &found->scratch.points.items[i];
        manifold_add(manifold_for(found, point), point->position, point->gap, query.margin);
        found->separation = scalar_min(found->separation, point->gap);
    }
}

void manifold_set_free(ManifoldSet *found) {
    free(found->manifolds.items);
    contact_set_free(&found->scratch);
    *found = (ManifoldSet){0};
}
