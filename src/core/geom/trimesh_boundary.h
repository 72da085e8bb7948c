// Boundary edges: where a mesh is not watertight.
#pragma once

#include "core/geom/trimesh.h"

// The area of the caps that would close it, m^2. Cracks and T-junctions have next to none.
double trimesh_hole_area(const TriMesh *surface);

// The other triangles that share an edge.
typedef struct {
    int count;
    int balance; // those that run the other way, less those that run the same way
    uint32_t triangle, opposite_vertex; // of one of them
} EdgeNeighbours;

EdgeNeighbours trimesh_edge_neighbours(const TriMesh *surface, uint32_t triangle, int edge);
