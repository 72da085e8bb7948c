// Convex hull of a point cloud: snaps it to a grid for quickhull, and welds near duplicates. Also
// the hull's triangle mesh and support mapping.
#include "core/geom/hull.h"

#include "core/geom/aabb3d.h"
#include "core/geom/hull_faces.h"

// In tolerances. Anything thinner is flat, since its two sides might merge.
enum { MIN_THICKNESS = 8 };

// Up to this many, trying every vertex is quicker than hill climbing.
enum { MAX_SCANNED_VERTICES = 32 };

// Returns the tolerance, in grid units.
static double snap_to_grid(const Vec3 *points, size_t count, Vec3 *grid) {
    Aabb3d bounds = AABB3D_EMPTY;
    for (size_t i = 0; i < count; i++)
        bounds = aabb3d_union(bounds, (Aabb3d){points[i], points[i]});
    int exponent;
    frexp(aabb3d_diagonal(bounds) + 1e-100, &exponent);
    double scale = ldexp(QUICKHULL_GRID, -exponent);
    for (size_t i = 0; i < count; i++) {
        Vec3 at = vec3_add_scaled(vec3_splat(0.5), vec3_sub(points[i], bounds.min), scale);
        grid[i] = (Vec3){(double)(int64_t)at.x, (double)(int64_t)at.y, (double)(int64_t)at.z};
    }
    return HULL_TOLERANCE * aabb3d_diagonal(bounds) * scale;
}

// A very short edge has no trustworthy direction, so one end is moved onto the other. Returns
// whether any was, and the hull must be found again. Points that are not on it go too.
static bool weld_short_edges(const HullTriangles *triangles, Vec3 *grid, Vec3 *points,
                             uint32_t *count, double tolerance) {
    enum { INSIDE, KEPT, WELDED };
    uint8_t *states = memory_new(*count, 1);
    bool any = false;
    for (size_t i = 0; i < triangles->count; i++) {
        for (int k = 0; k < 3; k++) {
            uint32_t from = triangles->items[i].at[k], to = triangles->items[i].at[(k + 1) % 3];
            Vec3 edge = vec3_sub(grid[to], grid[from]);
            bool is_short = from > to && vec3_dot(edge, edge) < tolerance * tolerance;
            if (states[from] != WELDED)
                states[from] = is_short && states[to] != WELDED ? WELDED : KEPT;
            any |= is_short;
        }
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; any && i < *count; i++) {
        grid[kept] = grid[i];
        points[kept] = points[i];
        kept += states[i] == KEPT;
    }
    *count = any ? kept : *count;
    free(states);
    return any;
}

Hull *hull_from_points(const Vec3 *points, size_t count) {
    if (count < 4)
        return NULL;
    Vec3 *grid = memory_new(2 * count, sizeof *grid), *kept = grid + count;
    memcpy(kept, points, count * sizeof *kept);
    double tolerance = snap_to_grid(points, count, grid);
    uint32_t left = (uint32_t)count;
    HullTriangles triangles = {0};
    Hull *hull = NULL;
    while (!hull && quickhull(grid, left, MIN_THICKNESS * tolerance, &triangles))
        if (!weld_short_edges(&triangles, grid, kept, &left, tolerance))
            hull = hull_from_triangles(&triangles, grid, kept, left, tolerance);
    free(triangles.items);
    free(grid);
    return hull;
}

void hull_translate(Hull *hull, Vec3 by) {
    for (uint32_t i = 0; i < hull->vertex_count; i++)
        hull->vertices[i] = vec3_add(hull->vertices[i], by);
    for (uint32_t i = 0; i < hull->face_count; i++)
        hull->faces[i].offset += vec3_dot(hull->faces[i].normal, by);
}

Mesh hull_mesh(const Hull *hull) {
    Mesh mesh = {0};
    ARRAY_RESIZE(mesh.points, hull->vertex_count);
    memcpy(mesh.points.items, hull->vertices, hull->vertex_count * sizeof(Vec3));
    size_t count = hull->edge_count - 2 * (size_t)hull->face_count;
    ARRAY_RESERVE(mesh.triangles, count);
    ARRAY_RESERVE(mesh.normals, 3 * count);
    for (const HullFace *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        const HullEdge *edges = hull->edges + face->first;
        for (uint32_t i = 2; i < face->count; i++) {
            ARRAY_PUSH(mesh.triangles,
                       (Triangle){{edges[0].origin, edges[i - 1].origin, edges[i].origin}});
            for (int k = 0; k < 3; k++)
                ARRAY_PUSH(mesh.normals, float3_from(face->normal));
        }
    }
    return mesh;
}

typedef struct {
    uint32_t vertex;
    double along;
} Furthest;

static inline void offer_vertex(const Hull *hull, Vec3 direction, uint32_t vertex, Furthest *best) {
    double along = vec3_dot(hull->vertices[vertex], direction);
    best->vertex = along > best->along ? vertex : best->vertex;
    best->along = scalar_max(best->along, along);
}

// A merged face may be concave by the tolerance, which would trap a climb along edges alone.
static void search_polygons(const Hull *hull, Vec3 direction, uint32_t vertex, Furthest *best) {
    FOR_EACH_SPOKE(edge, hull, vertex) {
        const HullFace *face = &hull->faces[hull->edges[edge].face];
        for (uint32_t i = 0; face->count > 3 && i < face->count; i++)
            offer_vertex(hull, direction, hull->edges[face->first + i].origin, best);
    }
}

uint32_t hull_support_vertex(const Hull *hull, Vec3 direction, uint32_t start) {
    Furthest best = {start, vec3_dot(hull->vertices[start], direction)};
    if (hull->vertex_count <= MAX_SCANNED_VERTICES) {
        for (uint32_t i = 0; i < hull->vertex_count; i++)
            offer_vertex(hull, direction, i, &best);
        return best.vertex;
    }
    do {
        start = best.vertex;
        FOR_EACH_SPOKE(edge, hull, start) {
            offer_vertex(hull, direction, hull_edge_end(hull, edge), &best);
        }
        if (best.vertex == start)
            search_polygons(hull, direction, start, &best);
    } while (best.vertex != start);
    return start;
}
