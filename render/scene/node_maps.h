// A soft body's deformation at one time, as an affine map at each node of its tetrahedral mesh.
#pragma once

#include "core/geom/bvh_bounds.h"
#include "core/geom/tet_mesh.h"

typedef struct {
    BvhVector position;
    BvhVector
        gradient[3]; // columns: the volume-weighted mean of its tetrahedra's deformation gradients
} NodeMap;

static inline BvhVector vector_from(Vec3 v) {
    return (BvhVector){(float)v.x, (float)v.y, (float)v.z};
}

static inline BvhVector columns_apply(const BvhVector columns[3], BvhVector v) {
    return columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2];
}

// For each of `count` states of the nodes, of which a NULL one is the rest shape. The result is by
// state, then by node; release it with free().
NodeMap *node_maps_new(const TetMesh *tet_mesh, const Float3 *const *states, size_t count);
