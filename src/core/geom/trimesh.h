// A mesh made ready for use: its points welded, its triangles facing one way and knowing their
// neighbours, and a tree to search them by.
#pragma once

#include "core/geom/bvh.h"
#include "core/geom/mesh.h"

#define NO_POINT UINT32_MAX

// Holds every direction in which some part of a mesh sticks out further than the parts beside it.
typedef struct {
    Vec3 axis;
    double angle; // rad; a right angle or more says nothing
} NormalCone;

// A zeroed one is empty.
typedef struct {
    Mesh mesh;                  // with a normal at every corner
    Indices ring_starts, rings; // by point: the triangles round it
    // By triangle: the far corner of the one neighbour across the edge from corner k, or NO_POINT.
    ARRAY(Triangle) across;
    Bvh tree;                // of the triangles
    ARRAY(NormalCone) cones; // by node of the tree; a sheet also has their opposites
    bool closed;             // it bounds a volume, and faces out of it
    bool doubled;            // it is a sheet with a triangle for each side
    // It collides as all that is within `skin` of its core, so that touching is not yet crossing. A
    // sheet is its own core. A solid's lies that far inside it.
    double skin;
    ARRAY(Vec3) core;
} TriMesh;

// The first of two steps, between which the points may be moved all together. It takes the mesh
// over, and fails if no triangle has any area.
bool trimesh_connect(TriMesh *surface, Mesh *mesh);

// `thickness` is a sheet's, and `volume` a solid's. The pool may be NULL.
void trimesh_finish(TriMesh *surface, double thickness, double volume, Pool *pool);

// Sets the tree's boxes from the points as they now are. An empty tree is built.
void trimesh_fit_tree(TriMesh *surface, Pool *pool);

// For trimesh_finish. `normals` are the triangles', as unit vectors.
void trimesh_find_cones(TriMesh *surface, const Vec3 *normals);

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
    double distance; // infinite if there is none within reach
    uint32_t triangle;
    Vec3 shares, point;
} NearestPoint;

NearestPoint trimesh_nearest(const TriMesh *surface, Vec3 point, double reach);

// Negative inside a closed one. `normal` is its gradient.
double trimesh_distance(const TriMesh *surface, Vec3 point, Vec3 *normal);

// Whether the point is inside a closed one.
bool trimesh_holds(const TriMesh *surface, Vec3 point);

typedef struct {
    double first; // the least t > 0 on the surface, or infinity
    int exits;    // less the entries
} Crossings;

Crossings trimesh_cross(const TriMesh *surface, Vec3 origin, Vec3 direction);

// The greatest dot product of a point with the direction.
double trimesh_reach(const TriMesh *surface, Vec3 direction);

// Replaces the contents of `points` with those whose dot product is at least `least`.
void trimesh_points_beyond(const TriMesh *surface, Vec3 direction, double least, Indices *points);
