// Triangle meshes from OBJ and STL files.
#pragma once

#include "core/base/error.h"
#include "core/geom/mesh.h"

enum {
    MAX_MESH_BYTES = 1 << 30,
    MAX_MESH_TRIANGLES = 10000000,
    MAX_MESH_POINTS = 3 * MAX_MESH_TRIANGLES,
    MAX_FACE_CORNERS = 20000,
};

// `content` is the whole file, and may be decoded in place. The extension of `name` gives the
// format. `mesh` starts empty, and is left so on failure.
bool mesh_read(Bytes *content, const char *name, Mesh *mesh, Error *error);

// The same, but an OBJ file need have no faces, and any that it has are not read.
bool mesh_read_points(Bytes *content, const char *name, Mesh *mesh, Error *error);
