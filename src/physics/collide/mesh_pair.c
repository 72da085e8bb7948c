// Mid-phase for two meshes: traverses both BVHs, in the first mesh's frame and units, and culls by
// boxes and by normal cones.
#include "physics/collide/mesh_contacts.h"

#include "core/math/mat3.h"

// More than the angle within which faces are taken as parallel, rad.
#define CONE_MARGIN 0.03

// The first mesh is descended only while its box has this many times the area, so that each node of
// the second is placed few times.
#define DESCENT_BIAS 16

// The first mesh's triangles recur, so the latest few are kept.
enum { CACHED_TRIANGLES = 64 };

typedef struct {
    const MeshInstance *a, *b;
    MeshInstance b_in_a;
    Mat3 abs_rotation;
    double margin;
    ContactQuery query;
    MeshScratch *found;
    uint64_t is_cached; // a bit for each
    MeshTriangle cache[CACHED_TRIANGLES];
} MeshPair;

// A node of the second mesh.
typedef struct {
    const BvhNode *node;
    Vec3 centre, half, extent; // the last is along the first mesh's axes
    NormalCone cone;
} PlacedNode;

// And a triangle of it.
typedef struct {
    MeshTriangle world;
    Aabb box; // with the margin
    Vec3 corner, front;
} PlacedTriangle;

static PlacedNode place_node(const MeshPair *meshes, uint32_t index) {
    const MeshInstance *mesh = &meshes->b_in_a;
    const BvhNode *node = &mesh->surface->tree.nodes.items[index];
    Aabb3d box = aabb_to_aabb3d(&node->box);
    Vec3 centre = aabb3d_centre(box), half = vec3_scale(vec3_sub(box.max, centre), mesh->scale);
    NormalCone cone = trimesh_cones(mesh->surface)->by_node[index];
    return (PlacedNode){node,
                        world_from_mesh(mesh, centre),
                        half,
                        mat3_apply(&meshes->abs_rotation, half),
                        {mat3_apply(&mesh->rotation, cone.axis), cone.angle}};
}

// A lower bound on the distance between two nodes' boxes, from their six face axes.
static double obb_separation(const MeshPair *meshes, const BvhNode *a, const PlacedNode *b) {
    Aabb3d box = aabb_to_aabb3d(&a->box);
    Vec3 centre = aabb3d_centre(box), half = vec3_sub(box.max, centre),
         offset = vec3_sub(b->centre, centre);
    double along_a = vec3_max_component(vec3_sub(vec3_abs(offset), vec3_add(half, b->extent)));
    if (along_a > meshes->margin)
        return along_a;
    Vec3 along_b = vec3_sub(vec3_abs(mat3_apply_transposed(&meshes->b_in_a.rotation, offset)),
                            vec3_add(b->half, mat3_apply_transposed(&meshes->abs_rotation, half)));
    return scalar_max(along_a, vec3_max_component(along_b));
}

static bool cones_may_oppose(const MeshPair *meshes, NormalCone first, NormalCone second) {
    double angle = first.angle + second.angle + meshes->query.max_rotation + CONE_MARGIN,
           cosine = -vec3_dot(first.axis, second.axis);
    bool is_one_sided = meshes->a->surface->closed && meshes->b->surface->closed;
    return angle >= PI / 2 || (is_one_sided ? cosine : fabs(cosine)) >= 1 - angle * angle / 2;
}

static bool is_near_triangle(const MeshPair *meshes, const Aabb *bounds,
                             const PlacedTriangle *triangle) {
    if (!aabb_overlap(bounds, &triangle->box))
        return false;
    Aabb3d box = aabb_to_aabb3d(bounds);
    Vec3 centre = aabb3d_centre(box);
    return fabs(vec3_dot(vec3_sub(centre, triangle->corner), triangle->front)) <=
           vec3_dot(vec3_sub(box.max, centre), vec3_abs(triangle->front)) + meshes->margin;
}

// Triangles that cross, and meshes with seams, take the general routine.
static void collide_triangle_pair(MeshPair *meshes, uint32_t index, const MeshTriangle *b) {
    MeshTriangle *a = &meshes->cache[index % CACHED_TRIANGLES];
    uint64_t bit = 1ULL << index % CACHED_TRIANGLES;
    if (!(meshes->is_cached & bit) || a->index != index)
        mesh_triangle_load(meshes->a, index, a);
    meshes->is_cached |= bit;
    if (!a->mesh->surface->has_seams && !b->mesh->surface->has_seams &&
        collide_triangles_apart(a, b, meshes->query, meshes->found))
        return;
    ConvexPiece first, second;
    load_triangle(a->mesh, a->index, &first);
    load_triangle(b->mesh, b->index, &second);
    collide_triangle(&first, &second, meshes->query, meshes->found);
}

static void collide_node_triangle(MeshPair *meshes, const BvhNode *a, const PlacedTriangle *b) {
    const Bvh *tree = &meshes->a->surface->tree;
    for (uint32_t i = a->first; i < a->first + (a->count ? a->count : 2); i++) {
        if (!is_near_triangle(meshes,
                              a->count ? &tree->items.items[i].box : &tree->nodes.items[i].box, b))
            continue;
        if (a->count)
            collide_triangle_pair(meshes, tree->items.items[i].id, &b->world);
        else
            collide_node_triangle(meshes, &tree->nodes.items[i], b);
    }
}

static void collide_node_leaf(MeshPair *meshes, const BvhNode *a, const BvhNode *leaf) {
    for (uint32_t i = leaf->first; i < leaf->first + leaf->count; i++) {
        PlacedTriangle triangle;
        mesh_triangle_load(meshes->b, meshes->b->surface->tree.items.items[i].id, &triangle.world);
        triangle.corner = mesh_from_world(meshes->a, triangle.world.facet.at[0]);
        triangle.front = mat3_apply_transposed(&meshes->a->rotation, triangle.world.front);
        Aabb3d box = {triangle.corner, triangle.corner};
        for (int k = 1; k < 3; k++) {
            Vec3 corner = mesh_from_world(meshes->a, triangle.world.facet.at[k]);
            box = aabb3d_union(box, (Aabb3d){corner, corner});
        }
        triangle.box = aabb_from_aabb3d(aabb3d_expand(box, meshes->margin));
        collide_node_triangle(meshes, a, &triangle);
    }
}

static void collide_nodes(MeshPair *meshes, uint32_t index, const PlacedNode *b) {
    const TriMesh *surface = meshes->a->surface;
    const BvhNode *a = &surface->tree.nodes.items[index];
    // Meshes that already overlap must be separated whichever way they face.
    double separation = obb_separation(meshes, a, b), scale = meshes->b_in_a.scale;
    if (separation > meshes->margin ||
        (separation > 0 &&
         !cones_may_oppose(meshes, trimesh_cones(surface)->by_node[index], b->cone)))
        return;
    if (!a->count &&
        aabb_half_area(a->box) > DESCENT_BIAS * scale * scale * aabb_half_area(b->node->box)) {
        collide_nodes(meshes, a->first, b);
        collide_nodes(meshes, a->first + 1, b);
    } else if (b->node->count) {
        collide_node_leaf(meshes, a, b->node);
    } else {
        for (uint32_t side = 0; side < 2; side++) {
            PlacedNode child = place_node(meshes, b->node->first + side);
            collide_nodes(meshes, index, &child);
        }
    }
}

void collide_mesh_pair(const MeshInstance *a, const MeshInstance *b, ContactQuery query,
                       MeshScratch *found) {
    MeshPair meshes;
    meshes.a = a;
    meshes.b = b;
    meshes.b_in_a =
        (MeshInstance){b->surface, mesh_from_world(a, b->position),
                       mat3_mul(mat3_transpose(a->rotation), b->rotation), b->scale / a->scale};
    for (int k = 0; k < 3; k++)
        meshes.abs_rotation.column[k] = vec3_abs(meshes.b_in_a.rotation.column[k]);
    meshes.margin = (query.margin + mesh_skin(a) + mesh_skin(b)) / a->scale;
    meshes.query = query;
    meshes.found = found;
    meshes.is_cached = 0;
    PlacedNode root = place_node(&meshes, 0);
    collide_nodes(&meshes, 0, &root);
}
