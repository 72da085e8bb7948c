// Triangles for a box whose edges are round. A rigid box only seems so, by its shading, but on one
// that bends, shadows would give that away.
#pragma once

#include "core/geom/mesh.h"

// The edges' radius must be above 0, and under the least half side. No flat piece has a side much
// over `longest`. Each face has its own points, and those on its border are exactly its
// neighbour's.
Mesh rounded_box(Vec3 half, double radius, double longest);
