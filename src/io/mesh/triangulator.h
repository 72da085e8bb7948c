// Triangulation of a polygon, convex or not, by ear clipping.
#pragma once

#include "core/geom/mesh.h"

// Workspace, reused from face to face. A zeroed one is ready.
typedef struct {
    ARRAY(struct PolygonCorner) corners;
    Indices reflex_corners;    // corners that are, or have been, reflex or collinear
    ARRAY(Triangle) triangles; // the result, as indices into the face's corners
} Triangulator;

// Always makes count - 2 triangles with the face's winding. They cover it exactly if it is planar
// and does not self-intersect; it may touch itself, as with a bridge edge to a hole.
void triangulator_run(Triangulator *triangulator, const Vec3 *points, const uint32_t *face,
                      uint32_t count);

void triangulator_free(Triangulator *triangulator);
