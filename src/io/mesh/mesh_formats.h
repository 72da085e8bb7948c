// The OBJ and STL parsers behind mesh_read. On failure they may leave part of a mesh.
#pragma once

#include "io/mesh/mesh_read.h"

bool mesh_read_obj(Bytes *content, const char *name, bool needs_faces, Mesh *mesh, Error *error);
bool mesh_read_stl(Bytes *content, const char *name, Mesh *mesh, Error *error);
