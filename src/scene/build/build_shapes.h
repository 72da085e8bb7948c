// Completes a scene that has been read: builds the ShapeData of cones, hulls, meshes and compounds,
// and expands a sling into a body and joints.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"
#include "core/model/mesh_material.h"
#include "core/model/scene.h"

// Where the meshes that a scene names come from.
typedef struct {
    bool (*read)(void *context, const char *file, MeshUse use, MeshFile *content, Error *error);
    void *context;
    Pool *pool; // may be NULL
} MeshSource;

// It fails if the scene's solver cannot handle all that is in it.
bool scene_build_shapes(Scene *scene, const MeshSource *meshes, Error *error);

// Moves the loaded trajectory.meshes of another scene to this one, which then does not read them.
void scene_take_posed_meshes(Scene *scene, Scene *from);

// For scene_build_shapes: trajectory.meshes and display.meshes.
bool scene_build_posed_meshes(Scene *scene, const MeshSource *source, Error *error);

// For scene_build_shapes. The pouch goes at the end of `bodies`, and its joints at the end of
// `joints`.
bool build_sling(Scene *scene, Error *error);
