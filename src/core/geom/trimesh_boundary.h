// Where a mesh's triangles fail to enclose a volume.
#pragma once

#include "core/geom/trimesh.h"

// The area of the lids that would shut it, m^2. Cracks and T-junctions have next to none.
double trimesh_gap_area(const TriMesh *surface);

// The other triangles along an edge.
typedef struct {
    int count;
    int balance;                   // those that run the other way, less those that run the same way
    uint32_t triangle, far_corner; // of one of them
} Sharers;

Sharers trimesh_sharers(const TriMesh *surface, uint32_t own, int edge);
