// Writes bodies with bonds or faces as a stream of NumPy arrays.
#pragma once

#include "core/geom/mesh.h"

// What is NULL is left out.
typedef struct {
    double time;
    const Mesh *mesh;           // its points are the positions, and its triangles the faces
    const double *ids, *values; // by point; the second is the array "heat"
    const char *types;          // a letter for each point
    const uint32_t *bonds;
    size_t bond_count;
    double cell; // the side of a periodic cube, or 0
} MeshFrame;

// It adds to the file.
void append_mesh_frame(const char *path, MeshFrame frame);

// A square in the plane z = 0, from 0 to `side`, with so many cells along each edge.
Mesh grid_mesh(int cells, double side);
