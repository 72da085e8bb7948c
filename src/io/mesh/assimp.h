// assimp, loaded with dlopen only for a model, and the steps that turn its scene into a MeshFile.
// All but assimp_load run in a child process, whose memory is never freed.
#pragma once

#include "core/math/mat3.h"
#include "io/mesh/assimp_input.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>

#define ASSIMP_FUNCTIONS(X)                                                                        \
    X(aiAttachLogStream)                                                                           \
    X(aiGetErrorString)                                                                            \
    X(aiGetMaterialFloatArray)                                                                     \
    X(aiGetMaterialIntegerArray)                                                                   \
    X(aiGetMaterialString)                                                                         \
    X(aiImportFileEx)

typedef struct {
#define ASSIMP_MEMBER(name) __typeof__(name) *(name);
    ASSIMP_FUNCTIONS(ASSIMP_MEMBER)
#undef ASSIMP_MEMBER
} Assimp;

// Filled by assimp_load.
extern Assimp assimp;

bool assimp_load(Error *error);

// NULL on failure. These errors do not name the file.
const struct aiScene *assimp_import(const AssimpInput *input, Error *error);

typedef struct {
    Mat3 linear;
    Vec3 offset;
} Affine;

static inline Vec3 affine_apply(const Affine *map, Vec3 point) {
    return vec3_add(mat3_apply(&map->linear, point), map->offset);
}

static inline Vec3 vec3_from_assimp(struct aiVector3D v) { return (Vec3){v.x, v.y, v.z}; }

// One use of one of the scene's meshes.
typedef struct {
    const struct aiMesh *mesh;
    Affine to_world;
} MeshInstance;

typedef ARRAY(MeshInstance) MeshInstances;

// Lists the meshes where the nodes put them, and gives them their default morphs and skins.
bool assimp_pose(const AssimpInput *input, const struct aiScene *scene, MeshInstances *instances,
                 Error *error);

// Appends the instances to one mesh, whose `materials` are then indices among the scene's, or
// among a PLY's images. It has no points if the input has them.
bool assimp_flatten(const AssimpInput *input, const MeshInstances *instances, Mesh *mesh,
                    Error *error);

// Converts the materials that the mesh uses, and renumbers them. There are none if the file has no
// look of its own. An image is named by its path, or by "*INDEX" among the scene's textures.
bool assimp_convert_materials(const AssimpInput *input, const struct aiScene *scene, MeshFile *file,
                              Error *error);

// For assimp_convert_materials: what is particular to a format.
void assimp_refine_gltf_material(const AssimpInput *input, const struct aiMaterial *source,
                                 MeshMaterial *material);
void assimp_refine_mtl_material(const AssimpInput *input, const struct aiMaterial *source,
                                MeshMaterial *material);

// A material's properties. The three arguments after it are one of the AI_MATKEY macros.
double assimp_number(const struct aiMaterial *material, const char *key, unsigned type,
                     unsigned index, double fallback);
Vec3 assimp_color(const struct aiMaterial *material, const char *key, unsigned type, unsigned index,
                  Vec3 fallback);
