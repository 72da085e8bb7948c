// Checks a mesh file's size, and chooses its parser by extension.
#include "io/mesh/mesh_read.h"

#include "core/base/path.h"
#include "io/mesh/mesh_formats.h"

static bool read_file(Bytes *content, const char *name, bool needs_faces, Mesh *mesh,
                      Error *error) {
    bool is_obj = path_has_extension(name, ".obj");
    if (!is_obj && !path_has_extension(name, ".stl"))
        return FAIL(error, "%s: a mesh file's name must end in .obj or .stl", name);
    if (content->count > MAX_MESH_BYTES)
        return FAIL(error, "%s: a mesh file may have at most %d bytes", name, MAX_MESH_BYTES);
    if (!content->count)
        return FAIL(error, "%s:1: the file is empty", name);
    bool ok = is_obj ? mesh_read_obj(content, name, needs_faces, mesh, error)
                     : mesh_read_stl(content, name, mesh, error);
    if (!ok)
        mesh_free(mesh);
    return ok;
}

bool mesh_read(Bytes *content, const char *name, Mesh *mesh, Error *error) {
    return read_file(content, name, true, mesh, error);
}

bool mesh_read_points(Bytes *content, const char *name, Mesh *mesh, Error *error) {
    return read_file(content, name, false, mesh, error);
}
