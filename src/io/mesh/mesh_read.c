// Prepares a file for assimp, and runs that in a child process with limits on memory and time, as
// its parsers can crash, hang or allocate without bound on a damaged file.
#include "io/mesh/mesh_read.h"

#include "core/base/path.h"
#include "core/base/subprocess.h"
#include "core/model/input_limits.h"
#include "io/mesh/assimp.h"
#include "io/mesh/mesh_images.h"

static const struct {
    const char *extension;
    MeshFormat format;
    PrepareFunction *prepare;
} FORMATS[] = {
    {".glb", FORMAT_GLTF, prepare_gltf}, {".gltf", FORMAT_GLTF, prepare_gltf},
    {".obj", FORMAT_OBJ, prepare_obj},   {".ply", FORMAT_PLY, prepare_ply},
    {".stl", FORMAT_STL, prepare_stl},
};

typedef struct {
    AssimpInput *input;
    MeshFile *file;
    EmbeddedImages images;
} Reading;

// Several times what sound files were measured to need.
static SubprocessLimits limits_for(const AssimpInput *input) {
    double bytes = 0;
    for (size_t i = 0; i < input->files.count; i++)
        bytes += (double)input->files.items[i].size;
    return (SubprocessLimits){.bytes = 256e6 + 50 * bytes + 4000 * (double)input->nodes.count +
                                       400 * input->triangle_count + 200 * input->point_count,
                              .seconds = 4 + bytes / 5e6 +
                                         (input->triangle_count + input->point_count) / 2e5};
}

static bool import(void *context, Error *error) {
    Reading *reading = context;
    const AssimpInput *input = reading->input;
    const struct aiScene *scene = assimp_import(input, error);
    MeshInstances instances = {0};
    bool ok = scene && assimp_pose(input, scene, &instances, error) &&
              assimp_flatten(input, &instances, &reading->file->mesh, error) &&
              assimp_convert_materials(input, scene, reading->file, error);
    free(instances.items);
    for (unsigned i = 0; ok && reading->file->materials.count && i < scene->mNumTextures; i++)
        ARRAY_PUSH(reading->images,
                   (Bytes){(uint8_t *)scene->mTextures[i]->pcData, scene->mTextures[i]->mWidth});
    return ok;
}

static void transfer(void *context, Channel *channel) {
    Reading *reading = context;
    MeshFile *file = reading->file;
    CHANNEL_ARRAY(channel, file->mesh.points);
    CHANNEL_ARRAY(channel, file->mesh.triangles);
    CHANNEL_ARRAY(channel, file->mesh.normals);
    for (int set = 0; set < MAX_UV_SETS; set++)
        CHANNEL_ARRAY(channel, file->mesh.uvs[set]);
    CHANNEL_ARRAY(channel, file->mesh.colors);
    CHANNEL_ARRAY(channel, file->mesh.materials);
    CHANNEL_ARRAY(channel, file->materials);
    for (size_t i = 0; i < file->materials.count; i++) {
        MeshMaterial *material = &file->materials.items[i];
        channel_text(channel, &material->name, &file->names);
        for (int kind = 0; kind < MAP_COUNT; kind++)
            channel_text(channel, &material->maps[kind].image, &file->names);
    }
    size_t count = channel_count(channel, reading->images.count);
    ARRAY_EXTEND(reading->images, count);
    for (size_t i = 0; i < count; i++)
        CHANNEL_ARRAY(channel, reading->images.items[i]);
}

static bool check_mesh(const MeshFile *file, MeshUse use, Error *error) {
    const Mesh *mesh = &file->mesh;
    for (size_t i = 0; i < mesh->points.count; i++) {
        Vec3 point = mesh->points.items[i];
        if (!isfinite(point.x + point.y + point.z))
            return FAIL(error, "a coordinate is not a finite number");
        if (vec3_max_component(vec3_abs(point)) > MAX_SIZE)
            return FAIL(error, "a coordinate is beyond %g", MAX_SIZE);
    }
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++)
        if (mesh->triangles.items[i / 3].at[i % 3] >= mesh->points.count)
            return FAIL(error, "a face names a vertex that its mesh does not have");
    return mesh->triangles.count || use == MESH_POINTS ||
           FAIL(error, "it has no triangles; points and lines are not drawn");
}

static bool read_prepared(AssimpInput *input, MeshFile *file, Error *error) {
    Reading reading = {input, file};
    bool has_points =
        input->points.count || input->format == FORMAT_OBJ || input->format == FORMAT_PLY;
    bool ok =
        (has_points && input->use == MESH_POINTS) ||
        (assimp_load(error) &&
         (subprocess_run(&(Subprocess){import, transfer, &reading, limits_for(input)}, error) ||
          FAIL_PREFIXED(error, "cannot read it: ")));
    if (has_points)
        ARRAY_COPY(file->mesh.points, input->points);
    ok = ok && check_mesh(file, input->use, error);
    if (ok)
        mesh_find_images(input, &reading.images, file);
    ARRAYS_FREE(reading.images);
    return ok || FAIL_PREFIXED(error, "%s: ", input->name);
}

bool mesh_read(Bytes *content, const char *name, MeshUse use, const MeshReferences *references,
               MeshFile *file, Error *error) {
    size_t row = 0;
    while (row < COUNT_OF(FORMATS) && !path_has_extension(name, FORMATS[row].extension))
        row++;
    if (row == COUNT_OF(FORMATS))
        return FAIL(error, "%s: a mesh file's name must end in .glb, .gltf, .obj, .ply or .stl",
                    name);
    if (content->count > MAX_MESH_BYTES)
        return FAIL(error, "%s: a mesh file may have at most %d bytes", name, MAX_MESH_BYTES);
    if (!content->count)
        return FAIL(error, "%s:1: the file is empty", name);
    if (content->count > 20 && memcmp(content->items, "version https://git-lfs", 21) == 0)
        return FAIL(error, "%s: this is a Git LFS pointer, not the model; run \"git lfs pull\"",
                    name);
    AssimpInput input = {name, FORMATS[row].format, use, references, &file->names};
    bool ok = FORMATS[row].prepare(content, &input, error);
    if (input.text.count && input.format != FORMAT_GLTF) { // it has been respelled whole
        free(content->items);
        *content = (Bytes){0};
    }
    ok = ok && read_prepared(&input, file, error);
    assimp_input_free(&input);
    if (!ok)
        mesh_file_free(file);
    return ok;
}
