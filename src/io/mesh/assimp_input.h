// What assimp is given to read. Its parsers skip or misread much that real files hold, accept some
// damage in silence, and keep only floats. So each format is first checked and respelled, and what
// assimp would lose is set aside here.
#pragma once

#include "core/base/text.h"
#include "io/json/json.h"
#include "io/mesh/mesh_read.h"

// assimp sees no file system, only these.
typedef struct {
    const char *name;
    const uint8_t *bytes;
    size_t size;
} MemoryFile;

typedef enum { FORMAT_GLTF, FORMAT_OBJ, FORMAT_STL, FORMAT_PLY } MeshFormat;

typedef ARRAY(const cJSON *) JsonItems;

typedef struct {
    const char *name; // for messages
    MeshFormat format;
    MeshUse use;
    const MeshReferences *references;
    Arena *arena;

    ARRAY(MemoryFile) files; // the model comes first
    Bytes text, mtl_text;    // respelled, for `files`
    // The work to expect, which sets the limits on assimp's memory and time.
    double triangle_count, point_count;

    // Exact positions, unless the format holds floats. Then an OBJ or STL vertex reaches assimp as
    // its index in this list; see assimp_input_add_point.
    ARRAY(Vec3) points;
    ARRAY(VertexColor)
    point_colors; // OBJ: in sRGB, for the first so many points; none if alpha is 0
    // OBJ: a ball rolls by these, so they too must be the same on every machine.
    ARRAY(Float3) normals;
    Indices corner_normals; // from 1, or 0 for none; for the first so many corners of the faces
    StringList libraries;   // OBJ: the MTL files so far
    // PLY: assimp would merge the texture coordinates of the faces that share a vertex.
    ARRAY(Uv) corner_uvs;
    Indices face_images;
    StringList image_paths;
    // glTF 2: the document, and its lists. assimp knows each item by its index, in place of a name.
    cJSON *json;
    JsonItems nodes, meshes, materials, accessors;
} AssimpInput;

// Each fills the input from a whole file, which it may change and borrow.
typedef bool PrepareFunction(Bytes *content, AssimpInput *input, Error *error);
PrepareFunction prepare_gltf, prepare_obj, prepare_ply, prepare_stl;

// Adds the libraries of an OBJ's `mtllib` statement to `mtl_text`.
void prepare_mtl(const char *paths, AssimpInput *input);

void assimp_input_add_file(AssimpInput *input, const char *name, const void *bytes, size_t size);

// Appends to `text` a line whose three coordinates spell out an index into `points`.
void assimp_input_add_point(AssimpInput *input, const char *keyword, size_t index);

enum { POINT_INDEX_BITS = 16 };

static inline double point_index_from_coordinates(float x, float y) {
    return (double)x + (double)y * (1 << POINT_INDEX_BITS);
}

// Counts a face, and fails without naming the file if that passes a limit.
bool assimp_input_count_face(AssimpInput *input, size_t corners, Error *error);

PRINTF_LIKE(2) void assimp_input_warn(const AssimpInput *input, const char *format, ...);

void assimp_input_free(AssimpInput *input);
