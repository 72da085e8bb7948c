// Merges the nearly coplanar triangles of a convex hull into polygonal faces.
#pragma once

#include "core/geom/hull.h"
#include "core/geom/quickhull.h"

// `grid` has the points that quickhull was given, in whose units `tolerance` is. `points` has
// their true positions.
Hull *hull_from_triangles(const HullTriangles *triangles, const Vec3 *grid, const Vec3 *points,
                          uint32_t count, double tolerance);
