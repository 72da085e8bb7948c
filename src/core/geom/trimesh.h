// Triangle mesh prepared for queries: welded vertices, consistent winding, adjacency and a BVH.
#pragma once

#include "core/geom/bvh.h"
#include "core/geom/mesh.h"

#include <stdatomic.h>

#define NO_VERTEX UINT32_MAX

// Bounds every direction in which some part of a mesh is locally the support feature.
typedef struct {
    Vec3 axis;
    double angle; // rad; a right angle or more says nothing
} NormalCone;

// How far a smooth surface stands out from its triangles, to each side.
typedef struct {
    float front, back;
} Bulge;

static inline double bulge_size(Bulge bulge) { return scalar_max(bulge.front, bulge.back); }

static inline Bulge bulge_union(Bulge a, Bulge b) {
    return (Bulge){a.front > b.front ? a.front : b.front, a.back > b.back ? a.back : b.back};
}

enum { HOLLOW_FRONT = 1, HOLLOW_BACK = 2 };

// Only contacts between meshes and polyhedra need these, and they take a sixth of the time to draw
// a large mesh. So they are built at first use.
typedef struct {
    atomic_bool is_claimed, is_built;
    NormalCone *by_node; // of the BVH; a sheet also has their opposites
    // By triangle: the sides on which the surface round it is flat or concave, so that none of its
    // edges and vertices can be touched first.
    uint8_t *hollow_sides;
} NormalCones;

// A zeroed one is empty.
typedef struct {
    Mesh mesh;                  // with a normal at every corner
    Indices ring_starts, rings; // by vertex: its one-ring of triangles
    // By triangle: the opposite vertex of the one neighbour across the edge from corner k, or
    // NO_VERTEX.
    ARRAY(Triangle) opposite;
    Bvh tree;           // of the triangles
    NormalCones *cones; // see trimesh_cones
    bool closed;        // it bounds a volume, and faces out of it
    bool doubled;       // it is a sheet with a triangle for each side
    bool has_seams;     // it is closed, and made of several solids that may lie flush
    // By vertex: how far the smooth surface that its normals describe strays from the triangles, at
    // most, in the curved region that it belongs to. Empty if every triangle is shaded flat.
    ARRAY(Bulge) bulges;
    double min_bulge, max_bulge; // of those regions
    // It collides as its core inflated by `skin`, the convex radius, so that touching is not yet
    // crossing. A sheet is its own core. A closed mesh's lies that far inside it.
    double skin;
    ARRAY(Vec3) core;
} TriMesh;

// The first of two steps, between which the vertices may be translated. It takes ownership of the
// mesh, and fails if every triangle is degenerate.
bool trimesh_connect(TriMesh *surface, Mesh *mesh);

// `thickness` is a sheet's, and `volume` a solid's. The pool may be NULL.
void trimesh_finish(TriMesh *surface, double thickness, double volume, Pool *pool);

// Refits the BVH to the present vertices, or builds it if it is empty.
void trimesh_update_bvh(TriMesh *surface, Pool *pool);

void trimesh_build_normal_cones(const TriMesh *surface);

// Of a finished mesh. Threads may call it at once.
static inline const NormalCones *trimesh_cones(const TriMesh *surface) {
    if (!atomic_load_explicit(&surface->cones->is_built, memory_order_acquire))
        trimesh_build_normal_cones(surface);
    return surface->cones;
}

void trimesh_free(TriMesh *surface);

static inline const Vec3 *trimesh_core(const TriMesh *surface) {
    return surface->core.count ? surface->core.items : surface->mesh.points.items;
}

#define FOR_EACH_IN_RING(triangle, surface, point)                                                 \
    for (const uint32_t *(triangle) =                                                              \
             (surface)->rings.items + (surface)->ring_starts.items[point];                         \
         (triangle) < (surface)->rings.items + (surface)->ring_starts.items[(point) + 1];          \
         (triangle)++)

typedef struct {
    double distance; // infinite if there is none within `max_distance`
    uint32_t triangle;
    Vec3 barycentrics, point;
} ClosestPoint;

ClosestPoint trimesh_closest_point(const TriMesh *surface, Vec3 point, double max_distance);

// Signed distance, negative inside a closed mesh. `normal` is its gradient.
double trimesh_distance(const TriMesh *surface, Vec3 point, Vec3 *normal);

// Whether the point is inside a closed mesh.
bool trimesh_contains(const TriMesh *surface, Vec3 point);

typedef struct {
    double first; // the smallest t > 0 on the surface, or infinity
    int winding;  // exits less entries
} RayCrossings;

RayCrossings trimesh_ray_cast(const TriMesh *surface, Vec3 origin, Vec3 direction);

// Support function: the greatest dot product of a vertex with the direction.
double trimesh_support(const TriMesh *surface, Vec3 direction);

// Replaces the contents of `points` with the vertices whose dot product is at least `threshold`.
void trimesh_vertices_beyond(const TriMesh *surface, Vec3 direction, double threshold,
                             Indices *points);
