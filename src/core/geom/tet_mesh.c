// Barycentric embedding of points in a tetrahedral mesh.
#include "core/geom/tet_mesh.h"

static Aabb3d tet_bounds(const TetMesh *tet_mesh, Tet tet) {
    Aabb3d bounds = AABB3D_EMPTY;
    for (int k = 0; k < 4; k++)
        bounds =
            aabb3d_union(bounds, aabb3d_around(tet_mesh->nodes.items[tet.at[k]], vec3_splat(0)));
    return bounds;
}

static Embedding embed_among(const TetMesh *tet_mesh, const Mat3 *inverses,
                             const Indices *candidates, Vec3 point) {
    Embedding best = {0};
    double deepest = -INFINITY;
    for (size_t i = 0; i < candidates->count; i++) {
        uint32_t tet = candidates->items[i];
        Vec3 w =
            mat3_apply(&inverses[tet],
                       vec3_sub(point, tet_mesh->nodes.items[tet_mesh->tets.items[tet].at[0]]));
        double first = 1 - w.x - w.y - w.z, depth = scalar_min(first, vec3_min_component(w));
        if (depth > deepest) {
            deepest = depth;
            best = (Embedding){tet, {first, w.x, w.y, w.z}};
        }
    }
    return best;
}

void tet_mesh_embed(const TetMesh *tet_mesh, const Vec3 *points, size_t count, Embedding *found) {
    Bvh tree = {0};
    Mat3 *inverses = memory_new(tet_mesh->tets.count, sizeof *inverses);
    double min_radius = INFINITY;
    for (uint32_t i = 0; i < tet_mesh->tets.count; i++) {
        Aabb3d bounds = tet_bounds(tet_mesh, tet_mesh->tets.items[i]);
        ARRAY_PUSH(tree.items, (BvhItem){aabb_from_aabb3d(bounds), i});
        inverses[i] = mat3_invert(tet_edges(tet_mesh->nodes.items, tet_mesh->tets.items[i]));
        min_radius = scalar_min(min_radius, 0.05 * aabb3d_diagonal(bounds));
    }
    bvh_build(&tree, 4);
    Indices candidates = {0};
    for (size_t i = 0; i < count; i++) {
        candidates.count = 0;
        for (double radius = min_radius; !candidates.count && radius < 1e100; radius *= 2) {
            Aabb box = aabb_from_aabb3d(aabb3d_around(points[i], vec3_splat(radius)));
            bvh_query(&tree, &box, &candidates);
        }
        found[i] = embed_among(tet_mesh, inverses, &candidates, points[i]);
    }
    free(candidates.items);
    free(inverses);
    bvh_free(&tree);
}

void tet_mesh_free(TetMesh *tet_mesh) {
    free(tet_mesh->nodes.items);
    free(tet_mesh->tets.items);
    free(tet_mesh->volumes.items);
    *tet_mesh = (TetMesh){0};
}
