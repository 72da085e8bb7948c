// Cuts a face of any outline into triangles.
#pragma once

#include "core/geom/mesh.h"

// Room to work in, kept from face to face. A zeroed one is ready.
typedef struct {
    ARRAY(struct PolygonCorner) corners;
    Indices dents;
    ARRAY(Triangle) triangles; // the result, as places in the face's list of corners
} Polygon;

// Always makes count - 2 triangles that turn as the face does. They cover it exactly if it is flat
// and does not cross itself; it may touch itself, as when a slit leads to a hole.
void polygon_cut(Polygon *polygon, const Vec3 *points, const uint32_t *face, uint32_t count);

void polygon_free(Polygon *polygon);
