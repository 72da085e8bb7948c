// Tetrahedral mesh: fills a shape, for the finite element method.
#pragma once

#include "core/geom/bvh.h"
#include "core/geom/shape.h"
#include "core/math/mat3.h"

// Indices of nodes, in the order that makes its volume positive.
typedef struct {
    uint32_t at[4];
} Tet;

// A zeroed TetMesh is empty.
typedef struct {
    ARRAY(Vec3) nodes; // at rest, in the shape's axes
    ARRAY(Tet) tets;
    // The rest is known only straight after tetrahedralize, and is not stored in keyframes.
    ARRAY(double) volumes; // by tet: how much of the shape it stands for, m^3
    double spacing;        // about the distance between nodes, m
    bool is_flush; // its boundary conforms to the shape's surface, and does not just cover it
} TetMesh;

// For any closed shape but a compound. A cube gets `resolution` cells along a side, and other
// shapes about as many in all.
TetMesh tetrahedralize(Shape shape, int resolution);

void tet_mesh_free(TetMesh *tet_mesh);

// The edge matrix: its columns run from the first vertex to the others.
static inline Mat3 tet_edges(const Vec3 *nodes, Tet tet) {
    Vec3 origin = nodes[tet.at[0]];
    return (Mat3){{vec3_sub(nodes[tet.at[1]], origin), vec3_sub(nodes[tet.at[2]], origin),
                   vec3_sub(nodes[tet.at[3]], origin)}};
}

// A point of the body, as barycentric weights in one tet.
typedef struct {
    uint32_t tet;
    double weights[4];
} Embedding;

// Each point gets the tet that contains it or, failing that, the one that it is least far outside.
void tet_mesh_embed(const TetMesh *tet_mesh, const Vec3 *points, size_t count, Embedding *found);
