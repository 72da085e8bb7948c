// Mid-phase: finds, through their BVHs, the triangles of meshes that are near another shape, and
// gathers their contacts into manifolds.
#include "physics/collide/mesh_contacts.h"

#include "core/math/mat3.h"

// More than the angle within which faces are taken as parallel, rad.
#define CONE_MARGIN 0.03

// Normals within 3 degrees form one patch.
#define PATCH_COSINE 0.9986

static MeshInstance mesh_instance(const Collider *collider) {
    return (MeshInstance){&collider->shape.shape_data->surface, collider->pose.position,
                          quat_to_mat3(collider->pose.orientation),
                          shape_data_scale(collider->shape),
                          vec3_max_component(collider->shape.half)};
}

static void collide_mesh_plane(const MeshInstance *mesh, Pose plane, ContactQuery query,
                               MeshScratch *found) {
    Vec3 down = vec3_negate(quat_rotate(plane.orientation, PLANE_NORMAL));
    double padding = mesh_padding(mesh),
           height = vec3_dot(vec3_sub(plane.position, mesh->position), down);
    trimesh_vertices_beyond(mesh->surface, mat3_apply_transposed(&mesh->rotation, down),
                            (height - padding - query.margin) / mesh->scale, &found->indices);
    for (size_t i = 0; i < found->indices.count; i++) {
        Vec3 point =
            world_from_mesh(mesh, mesh->surface->mesh.points.items[found->indices.items[i]]);
        double gap = vec3_dot(vec3_sub(plane.position, point), down) - padding;
        add_contact(found, vec3_add_scaled(point, down, padding + gap / 2), down, gap, query);
    }
}

// A sphere whose centre is inside a closed mesh leaves by the closest point. Returns whether it is
// inside.
static bool collide_sphere_inside(const MeshInstance *mesh, const Convex *sphere,
                                  ContactQuery query, MeshScratch *found) {
    Vec3 centre = mesh_from_world(mesh, sphere->centre), normal;
    if (!trimesh_contains(mesh->surface, centre))
        return false;
    double gap = mesh->scale * trimesh_distance(mesh->surface, centre, &normal) - sphere->radius;
    normal = mat3_apply(&mesh->rotation, normal);
    add_contact(found, vec3_add_scaled(sphere->centre, normal, -sphere->radius - gap / 2), normal,
                gap, query);
    return true;
}

// Of a convex shape, in the mesh's frame and units.
static Aabb bounds_in_mesh(const MeshInstance *mesh, const Convex *convex, double margin) {
    double low[3], high[3];
    for (int k = 0; k < 3; k++) {
        low[k] = convex_extent(convex, vec3_negate(mesh->rotation.column[k]));
        high[k] = convex_extent(convex, mesh->rotation.column[k]);
    }
    Vec3 centre = mesh_from_world(mesh, convex->centre);
    Aabb3d bounds = {vec3_add_scaled(centre, (Vec3){low[0], low[1], low[2]}, -1 / mesh->scale),
                     vec3_add_scaled(centre, (Vec3){high[0], high[1], high[2]}, 1 / mesh->scale)};
    return aabb_from_aabb3d(
        aabb3d_expand(bounds, (convex->radius + margin + mesh_padding(mesh)) / mesh->scale));
}

static void collide_mesh_convex(const MeshInstance *mesh, const Collider *other, ContactQuery query,
                                bool is_smooth, MeshScratch *found) {
    ConvexPiece triangle, piece = {.mesh = NULL};
    convex_from_collider(other, &piece.convex);
    if (piece.convex.kind == CONVEX_POINT &&
        collide_sphere_inside(mesh, &piece.convex, query, found))
        return;
    double bulge = is_smooth ? mesh->scale * mesh->surface->max_bulge : 0;
    Aabb box =
        bounds_in_mesh(mesh, &piece.convex, query.margin + scalar_min(bulge, piece.convex.radius));
    bvh_query(&mesh->surface->tree, &box, &found->indices);
    if (is_smooth) {
        collide_smooth_mesh(mesh, &piece, query, found);
        return;
    }
    for (size_t i = 0; i < found->indices.count; i++) {
        load_triangle(mesh, found->indices.items[i], &triangle);
        collide_triangle(&triangle, &piece, query, found);
    }
}

// Traversal of two BVHs, with b expressed in a's local frame and units.
typedef struct {
    MeshInstance a, b;
    Vec3 translation;
    Mat3 rotation, abs_rotation;
    double scale, margin;
    ContactQuery query;
    MeshScratch *found;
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

// Whether all of `other` lies more than `margin` to one side of the triangle's plane, or behind a
// closed mesh's.
static bool is_separated_by_plane(const MeshInstance *mesh, const Facet *facet, const Facet *other,
                                  double margin) {

    Vec3 normal = facet_normal(facet), heights = {0};
    for (int k = 0; k < 3; k++)
        heights = vec3_add_scaled(heights, vec3_axis(k),
                                  vec3_dot(vec3_sub(other->at[k], facet->at[0]), normal));
    if (mesh->surface->closed && vec3_max_component(heights) < 0)
        return true;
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
            if (!is_separated_by_plane(&meshes->a, &first->facet, &second->facet, margin) &&
                !is_separated_by_plane(&meshes->b, &second->facet, &first->facet, margin))
                collide_triangle(&meshes->piece_a, &meshes->piece_b, meshes->query, meshes->found);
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

static void collide_mesh_mesh(const MeshInstance *a, const Collider *b, ContactQuery query,
                              MeshScratch *found) {
    MeshPair meshes = {*a, mesh_instance(b), .query = query, .found = found};
    meshes.translation = mesh_from_world(&meshes.a, b->pose.position);
    meshes.rotation = mat3_mul(mat3_transpose(meshes.a.rotation), meshes.b.rotation);
    for (int k = 0; k < 3; k++)
        meshes.abs_rotation.column[k] = vec3_abs(meshes.rotation.column[k]);
    meshes.scale = meshes.b.scale / meshes.a.scale;
    meshes.margin =
        (query.margin + mesh_padding(&meshes.a) + mesh_padding(&meshes.b)) / meshes.a.scale;
    collide_nodes(&meshes, meshes.a.surface->tree.nodes.items, meshes.b.surface->tree.nodes.items);
}

// Takes the deepest point, and those that share its normal, out of the scratch.
static void gather_patch(MeshScratch *scratch, ContactQuery query, Manifold *manifold) {
    ContactPoint *points = scratch->points.items, deepest = points[0];
    for (size_t i = 1; i < scratch->points.count; i++)
        deepest = points[i].gap < deepest.gap ? points[i] : deepest;
    size_t left = 0;
    scratch->patch.count = 0;
    for (size_t i = 0; i < scratch->points.count; i++) {
        if (vec3_dot(points[i].normal, deepest.normal) < PATCH_COSINE)
            points[left++] = points[i];
        else
            ARRAY_PUSH(scratch->patch, (ManifoldPoint){points[i].position, points[i].gap});
    }
    scratch->points.count = left;
    manifold->normal = deepest.normal;
    manifold->separation = deepest.gap;
    manifold->part_a = manifold->part_b = 0;
    manifold_reduce_curved(manifold, scratch->patch.items, scratch->patch.count, scratch->rim_area,
                           query);
    scratch->rim_area = 0;
}

void collide_mesh(const Collider *mesh, const Collider *other, ContactQuery query, bool is_smooth,
                  ManifoldSet *found) {
    MeshInstance instance = mesh_instance(mesh);
    MeshScratch *scratch = &found->scratch;
    // It looks a little further, so that finding nothing puts the separation beyond the margin.
    ContactQuery wider = query;
    wider.margin += query.slop;
    scratch->points.count = 0;
    scratch->rim_area = 0;
    if (other->shape.kind == SHAPE_PLANE)
        collide_mesh_plane(&instance, other->pose, wider, scratch);
    else if (shape_is_convex(&other->shape))
        collide_mesh_convex(&instance, other, wider, is_smooth, scratch);
    else
        collide_mesh_mesh(&instance, other, wider, scratch);
    found->separation = scalar_min(found->separation, wider.margin);
    size_t kept = 0;
    for (size_t i = 0; i < scratch->points.count; i++) {
        ContactPoint point = scratch->points.items[kept] = scratch->points.items[i];
        found->separation = scalar_min(found->separation, point.gap);
        kept += point.gap <= query.margin && vec3_dot(point.normal, point.normal) > PATCH_COSINE;
    }
    for (scratch->points.count = kept; scratch->points.count;) {
        ARRAY_RESERVE(found->manifolds, found->manifolds.count + 1);
        gather_patch(scratch, query, &found->manifolds.items[found->manifolds.count++]);
    }
}
