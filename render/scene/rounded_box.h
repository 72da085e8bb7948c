// Tessellates a box with rounded edges. A rigid box fakes them with shading normals, but on a
// deforming one the shadows would give that away.
#pragma once

#include "core/geom/mesh.h"

// `radius` must be above 0, and below the smallest half extent. No flat triangle has an edge much
// over `max_edge`. Each face has its own vertices, and those on its border exactly match its
// neighbour's.
Mesh rounded_box(Vec3 half, double radius, double max_edge);
