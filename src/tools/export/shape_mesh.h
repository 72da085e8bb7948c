// The triangles and texture coordinates that stand for a shape.
#pragma once

#include "tools/export/exporter.h"

// The shape whose mesh the body shows, scaled. Many bodies have the same one.
Shape shared_shape(const Exporter *exporter, const Body *body);

// The scale that turns `shared` into `shape`.
Vec3 shape_scale(Shape shape, Shape shared);

// The width by which a box's edges are rounded, or 0.
double shape_bevel(const Exporter *exporter, const Body *body, Shape shape);

// How far its faces are moved inward, which is only if it is glass.
double shape_inset(const Exporter *exporter, const Body *body, Shape shape);

// Any shape but a compound. A plane becomes a square that reaches beyond the action.
Mesh shape_mesh(const Exporter *exporter, const Body *body, Shape shape);

// A face of the cube round a shape, as seen from outside.
typedef struct {
    Vec3 right, down, out;
} CubeFace;

enum { CUBE_FACES = 6 };

CubeFace cube_face(int face);
int cube_face_of_triangle(const Mesh *mesh, size_t triangle);

// Gives each corner the coordinates by which the ray tracer maps a picture. The mesh is in the
// shape's frame. `tile` is a picture's width and height on a flat face, or 0 if it covers the face.
void shape_map_picture(const Mesh *mesh, Shape shape, Uv tile, Uv *uvs);
