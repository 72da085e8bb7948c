// Mid-phase: finds, through their BVHs, the triangles of meshes that are near another shape, and
// gathers their contacts into manifolds.
#include "physics/collide/mesh_contacts.h"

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
    if (other->shape.kind == SHAPE_PLANE) {
        collide_mesh_plane(&instance, other->pose, wider, scratch);
    } else if (shape_is_convex(&other->shape)) {
        collide_mesh_convex(&instance, other, wider, is_smooth, scratch);
    } else {
        MeshInstance second = mesh_instance(other);
        collide_mesh_pair(&instance, &second, wider, scratch);
    }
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
