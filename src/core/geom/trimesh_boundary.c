// Edge adjacency, and the area of a mesh's holes.
#include "core/geom/trimesh_boundary.h"

#include "core/base/union_find.h"

EdgeNeighbours trimesh_edge_neighbours(const TriMesh *surface, uint32_t triangle, int edge) {
    const Triangle *triangles = surface->mesh.triangles.items;
    const uint32_t *starts = surface->ring_starts.items;
    uint32_t from = triangles[triangle].at[edge], to = triangles[triangle].at[(edge + 1) % 3];
    uint32_t pivot = starts[from + 1] - starts[from] < starts[to + 1] - starts[to] ? from : to;
    EdgeNeighbours neighbours = {0};
    FOR_EACH_IN_RING(other, surface, pivot) {
        const uint32_t *at = triangles[*other].at;
        int k = at[0] == from ? 0 : at[1] == from ? 1 : 2;
        bool same = at[(k + 1) % 3] == to, opposite = at[(k + 2) % 3] == to;
        if (*other == triangle || at[k] != from || !(same || opposite))
            continue;
        neighbours = (EdgeNeighbours){neighbours.count + 1, neighbours.balance + (same ? -1 : 1),
                                      *other, at[(k + (same ? 2 : 1)) % 3]};
    }
    return neighbours;
}

// Boundary edges form loops. The two sides of a crack run opposite ways, so their areas cancel.
double trimesh_hole_area(const TriMesh *surface) {
    const Mesh *mesh = &surface->mesh;
    Indices loops = {0};
    union_find_reset(&loops, mesh->points.count);
    Indices edges = {0};
    for (uint32_t i = 0; i < 3 * mesh->triangles.count; i++) {
        const uint32_t *at = mesh->triangles.items[i / 3].at;
        if (trimesh_edge_neighbours(surface, i / 3, (int)(i % 3)).balance == 1)
            continue;
        ARRAY_PUSH(edges, i);
        union_find_merge(loops.items, at[i % 3], at[(i + 1) % 3]);
    }
    Vec3 *caps = memory_new(mesh->points.count, sizeof *caps);
    for (const uint32_t *edge = edges.items; edge < edges.items + edges.count; edge++) {
        const uint32_t *at = mesh->triangles.items[*edge / 3].at;
        uint32_t loop = union_find_root(loops.items, at[*edge % 3]);
        Facet fan =
            facet_of(mesh->points.items, (Triangle){{loop, at[*edge % 3], at[(*edge + 1) % 3]}});
        caps[loop] = vec3_add(caps[loop], facet_normal(&fan));
    }
    double area = 0;
    for (size_t i = 0; i < mesh->points.count; i++)
        area += vec3_length(caps[i]) / 2;
    free(caps);
    free(edges.items);
    free(loops.items);
    return area;
}
