// Quickhull with an exact orientation predicate: the triangulated convex hull of grid points.
#pragma once

#include "core/geom/mesh.h"

// Coordinates are whole numbers that differ by at most this, so a determinant fits in 128 bits.
#define QUICKHULL_GRID 0x1p40

typedef struct {
    uint32_t at[3];     // points, anticlockwise from outside
    uint32_t across[3]; // the neighbour across the edge from corner k
    Vec3 normal;        // outward, and twice the area long
} HullTriangle;

typedef ARRAY(HullTriangle) HullTriangles;

// Replaces the contents of `triangles`. Fails if the points all lie within `min_thickness` of a
// plane. No triangle is degenerate, but neighbours may be coplanar.
bool quickhull(const Vec3 *points, uint32_t count, double min_thickness, HullTriangles *triangles);

static inline int hull_triangle_corner(const HullTriangle *triangle, uint32_t point) {
    return triangle->at[0] == point ? 0 : triangle->at[1] == point ? 1 : 2;
}
