// A mesh file, in either format.
#include "tests/fuzz/targets.h"
#include "tests/support/mesh_files.h"

static void check_mesh(const Mesh *mesh) {
    PROMISE(mesh->triangles.count, "a mesh has no triangles");
    for (size_t i = 0; i < mesh->points.count; i++)
        PROMISE(isfinite(vec3_length(mesh->points.items[i])), "point %zu is not finite", i);
    for (size_t i = 0; i < mesh->triangles.count; i++)
        for (int k = 0; k < 3; k++)
            PROMISE(mesh->triangles.items[i].at[k] < mesh->points.count,
                    "triangle %zu has a corner that is no point", i);
}

static bool fuzz_mesh(const uint8_t *data, size_t size, const char *name) {
    Bytes content = fuzz_copy(data, size);
    MeshFile file = {0};
    Error error = {""};
    bool ok = fuzz_outcome(mesh_read(&content, name, MESH_WITH_LOOK, &NO_REFERENCES, &file, &error),
                           &error, name);
    if (ok)
        check_mesh(&file.mesh);
    mesh_file_free(&file);
    free(content.items);
    return ok;
}

bool fuzz_obj(const uint8_t *data, size_t size) { return fuzz_mesh(data, size, "mesh.obj"); }
bool fuzz_stl(const uint8_t *data, size_t size) { return fuzz_mesh(data, size, "mesh.stl"); }
