#include "core/geom/tet_mesh.h"

static Region region_of_tet(const Lattice *lattice, Tet tet) {
    Region region = REGION_EMPTY;
    for (int k = 0; k < 4; k++)
        region = region_union(region, region_around(lattice->nodes.items[tet.at[k]], vec3_all(0)));
    return region;
}

static Embedding embed_among(const Lattice *lattice, const Mat3 *inverses, const Indices *near,
                             Vec3 point) {
    Embedding best = {0};
    double deepest = -INFINITY;
    for (size_t i = 0; i < near->count; i++) {
        uint32_t tet = near->items[i];
        Vec3 w = mat3_apply(&inverses[tet],
                            vec3_sub(point, lattice->nodes.items[lattice->tets.items[tet].at[0]]));
        double first = 1 - w.x - w.y - w.z, depth = scalar_min(first, vec3_least(w));
        if (depth > deepest) {
            deepest = depth;
            best = (Embedding){tet, {first, w.x, w.y, w.z}};
        }
    }
    return best;
}

void lattice_embed(const Lattice *lattice, const Vec3 *points, size_t count, Embedding *found) {
    Bvh tree = {0};
    Mat3 *inverses = memory_new(lattice->tets.count, sizeof *inverses);
    double least_reach = INFINITY;
    for (uint32_t i = 0; i < lattice->tets.count; i++) {
        Region region = region_of_tet(lattice, lattice->tets.items[i]);
        ARRAY_PUSH(tree.items, (BvhItem){aabb_from_region(region), i});
        inverses[i] = mat3_invert(tet_edges(lattice->nodes.items, lattice->tets.items[i]));
        least_reach = scalar_min(least_reach, 0.05 * region_diagonal(region));
    }
    bvh_build(&tree, 4);
    Indices near = {0};
    for (size_t i = 0; i < count; i++) {
        near.count = 0;
        for (double reach = least_reach; !near.count && reach < 1e100; reach *= 2) {
            Aabb box = aabb_from_region(region_around(points[i], vec3_all(reach)));
            bvh_query(&tree, &box, &near);
        }
        found[i] = embed_among(lattice, inverses, &near, points[i]);
    }
    free(near.items);
    free(inverses);
    bvh_free(&tree);
}

void lattice_free(Lattice *lattice) {
    free(lattice->nodes.items);
    free(lattice->tets.items);
    free(lattice->volumes.items);
    *lattice = (Lattice){0};
}
