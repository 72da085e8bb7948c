// A model's file. Only the checks before and after assimp steer the search, as it runs in a child.
#include "tests/fuzz/targets.h"
#include "tests/support/mesh_files.h"

static void check_materials(const MeshFile *file) {
    const Mesh *mesh = &file->mesh;
    for (size_t i = 0; i < mesh->materials.count; i++)
        PROMISE(mesh->materials.items[i] < file->materials.count, "triangle %zu has no material",
                i);
    for (size_t i = 0; i < file->materials.count; i++) {
        const MeshMaterial *material = &file->materials.items[i];
        PROMISE(isfinite(vec3_length(material->base_color) + vec3_length(material->emission) +
                         material->roughness + material->metallic + material->alpha),
                "material %zu is not finite", i);
        for (const TextureMap *map = material->maps; map < material->maps + MAP_COUNT; map++)
            PROMISE(!map->image || mesh->uvs[map->uv_set].count == 3 * mesh->triangles.count,
                    "material %zu has a map but no UVs", i);
    }
}

static void check_mesh(const Mesh *mesh) {
    PROMISE(mesh->triangles.count, "a mesh has no triangles");
    for (size_t i = 0; i < mesh->points.count; i++)
        PROMISE(isfinite(vec3_length(mesh->points.items[i])), "point %zu is not finite", i);
    for (size_t i = 0; i < mesh->triangles.count; i++)
        for (int k = 0; k < 3; k++)
            PROMISE(mesh->triangles.items[i].at[k] < mesh->points.count,
                    "triangle %zu has a corner that is no point", i);
}

// Every file that a model names has the context's bytes.
static const char *find_any(void *context, ReferenceKind kind, const char *path, Bytes *content,
                            Error *why) {
    *content = *(const Bytes *)context;
    return path;
}

static bool fuzz_mesh(const void *data, size_t size, const char *name, Bytes named) {
    Bytes content = fuzz_copy(data, size);
    MeshFile file = {0};
    Error error = {""};
    MeshReferences references = {&named, find_any, name_any_image, ignore_warning};
    bool ok = fuzz_outcome(mesh_read(&content, name, MESH_WITH_LOOK, &references, &file, &error),
                           &error, name);
    if (ok) {
        check_mesh(&file.mesh);
        check_materials(&file);
    }
    mesh_file_free(&file);
    free(content.items);
    free(named.items);
    return ok;
}

bool fuzz_obj(const uint8_t *data, size_t size) {
    return fuzz_mesh(data, size, "mesh.obj", (Bytes){0});
}
bool fuzz_stl(const uint8_t *data, size_t size) {
    return fuzz_mesh(data, size, "mesh.stl", (Bytes){0});
}
bool fuzz_ply(const uint8_t *data, size_t size) {
    return fuzz_mesh(data, size, "mesh.ply", (Bytes){0});
}

bool fuzz_gltf(const uint8_t *data, size_t size) {
    static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    return fuzz_mesh(data, size, "mesh.gltf", fuzz_copy(corners, sizeof corners));
}

bool fuzz_mtl(const uint8_t *data, size_t size) {
    static const char obj[] = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
                              "usemtl a\nf 1/1 2/1 3/1\nusemtl b\nf 3 2 1\n";
    return fuzz_mesh(obj, strlen(obj), "mesh.obj", fuzz_copy(data, size));
}
