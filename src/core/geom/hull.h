// Convex hull: a convex polytope as a half-edge mesh, with coplanar triangles merged into polygons.
#pragma once

#include "core/geom/mesh.h"

// Faces are flat and convex, and no vertex or given point is outside one, to a few times this
// fraction of the diagonal of the points' bounds. Floats and six typed digits are about as precise.
#define HULL_TOLERANCE 1e-6

typedef struct {
    Vec3 normal;           // outward, of unit length
    double offset;         // its plane is dot(normal, x) = offset
    uint32_t first, count; // its half-edges, anticlockwise from outside
} HullFace;

typedef struct {
    uint32_t origin; // a vertex
    uint32_t twin;   // the half-edge that runs the other way, in the neighbouring face
    uint32_t face;
} HullEdge;

// One allocation: release it with free().
typedef struct {
    uint32_t vertex_count, edge_count, face_count; // edge_count is of half-edges
    Vec3 *vertices;
    HullFace *faces;
    HullEdge *edges;
    uint32_t *vertex_edges; // by vertex: a half-edge that starts there
} Hull;

// The points must be finite. Returns NULL if they span no volume: there are under four, or they lie
// in a plane. Each vertex is one of the points.
Hull *hull_from_points(const Vec3 *points, size_t count);

void hull_translate(Hull *hull, Vec3 by);

// Each face as a fan of triangles, with flat normals. Its points are the hull's vertices, in order.
Mesh hull_mesh(const Hull *hull);

// The vertex furthest along the direction, searching from any vertex `start`. A near one is
// quickest.
uint32_t hull_support_vertex(const Hull *hull, Vec3 direction, uint32_t start);

// The next half-edge round the same face.
static inline uint32_t hull_next_edge(const Hull *hull, uint32_t edge) {
    const HullFace *face = &hull->faces[hull->edges[edge].face];
    return edge + 1 < face->first + face->count ? edge + 1 : face->first;
}

// The vertex at which a half-edge ends.
static inline uint32_t hull_edge_end(const Hull *hull, uint32_t edge) {
    return hull->edges[hull->edges[edge].twin].origin;
}

// The next half-edge from the same vertex, clockwise from outside.
static inline uint32_t hull_next_spoke(const Hull *hull, uint32_t edge) {
    return hull_next_edge(hull, hull->edges[edge].twin);
}

// Each half-edge that starts at the vertex, and so each of its neighbours and faces.
#define FOR_EACH_SPOKE(edge, hull, vertex)                                                         \
    for (uint32_t edge = (hull)->vertex_edges[vertex], edge##_first = (edge), edge##_more = 1;     \
         edge##_more; (edge) = hull_next_spoke(hull, edge), edge##_more = (edge) != edge##_first)
