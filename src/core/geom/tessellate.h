// Triangles for shapes that are otherwise given by formulas, and finer triangles for those that
// must bend.
#pragma once

#include "core/geom/mesh.h"
#include "core/geom/shape.h"

// About the y axis, with the point at the top and the origin halfway up.
Mesh tessellate_cone(double radius, double height);

// Any shape but a plane or a compound, with a normal at every corner. A circle gets `sides` sides.
Mesh tessellate(Shape shape, int sides);

// Splits triangles until no edge is longer, or there would be more than `most` of them. Those that
// shared an edge still do.
void mesh_refine(Mesh *mesh, double longest, size_t most);
