// Tessellation of analytic shapes, and refinement of meshes that must deform.
#pragma once

#include "core/geom/mesh.h"
#include "core/geom/shape.h"

// About the y axis, with the apex at the top and the origin halfway up.
Mesh tessellate_cone(double radius, double height);

// A wall about the y axis, open at both ends, with the origin halfway up. The radii are those of
// its inside, and its ends are cut level.
Mesh tessellate_tube(double bottom_radius, double top_radius, double height, double thickness);

// Any shape but a plane or a compound, with a normal at every corner. A circle gets `sides` sides.
Mesh tessellate(Shape shape, int sides);

// Splits triangles until no edge exceeds `max_edge`, or there would be more than `max_triangles`.
// The mesh stays conforming.
void mesh_refine(Mesh *mesh, double max_edge, size_t max_triangles);
