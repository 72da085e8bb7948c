// The points of a box's surface that the level-set solvers test against other shapes: the vertices
// of a mesh with four squares to a face. A sphere or a plane needs none.
#pragma once

#include "core/math/vec3.h"

// The corners come first, then the middles of the edges and of the faces.
enum { BOX_CORNERS = 8, BOX_EDGES = 12, BOX_SAMPLE_COUNT = 26 };

// In half extents, so each coordinate is 1 or -1 on a face, and 0 midway between two.
extern const Vec3 BOX_SAMPLES[BOX_SAMPLE_COUNT];
