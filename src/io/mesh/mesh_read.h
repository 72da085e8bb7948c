// Triangle meshes and their materials from glTF, GLB, OBJ, STL and PLY files, through assimp.
#pragma once

#include "core/base/error.h"
#include "core/geom/mesh.h"
#include "core/model/mesh_material.h"

enum {
    MAX_MESH_BYTES = 1 << 30,
    MAX_MESH_TRIANGLES = 10000000,
    MAX_MESH_POINTS = 3 * MAX_MESH_TRIANGLES,
    MAX_FACE_CORNERS = 20000,
    MAX_MESH_MATERIALS = 10000,
    MAX_MESH_LIBRARIES = 1000,
    MAX_GLTF_NODES = 1000000, // each time that they are used; and as many placed meshes
    MAX_GLTF_DEPTH = 1000,
    MAX_GLTF_BUFFERS = 10000,
    MAX_GLTF_VALUES = 5000000, // in its JSON
};

typedef enum { REFERENCE_BUFFER, REFERENCE_MTL, REFERENCE_IMAGE } ReferenceKind;

// The other files that a model names. The reader opens none itself.
typedef struct {
    void *context;
    // `path` is as the model spells it. `content` borrows the bytes. Returns a name for the file,
    // or NULL and the reason.
    const char *(*find)(void *context, ReferenceKind kind, const char *path, Bytes *content,
                        Error *why);
    // For an image inside the model's own file. It may take the bytes. Returns as `find` does.
    const char *(*add_image)(void *context, size_t index, Bytes *content, Error *why);
    void (*warn)(void *context, const char *message);
} MeshReferences;

// `content` is the whole file, and may be changed or emptied. The extension of `name` gives the
// format. `file` starts zeroed, and is left so on failure.
bool mesh_read(Bytes *content, const char *name, MeshUse use, const MeshReferences *references,
               MeshFile *file, Error *error);
