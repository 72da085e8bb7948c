// Draws bodies as the models that display.meshes gives them, by name, group or type.
#pragma once

#include "core/base/pool.h"
#include "run/run.h"

// What a shown run borrows. A zeroed one is empty.
typedef struct {
    ARRAY(Body) bodies;
    ARRAY(BodyDesc) descs;
    ARRAY(struct ShapeData *) placed; // copies of models that were turned, moved or stretched
    Arena arena;
} BodyMeshes;

// That each name is some body's, and that this has a file.
bool body_meshes_check(const RunDesc *desc, Error *error);

// Gives `shown` other bodies and descriptions, if there are such meshes. `plain` has the same
// bodies before any restyling.
bool body_meshes_build(BodyMeshes *meshes, const RunDesc *plain, RunDesc *shown, Pool *pool,
                       Error *error);

// After that, it moves a floor that was assumed to lie under the meshes: in the shown run, and in
// `scene`, a copy of the stored one's from which frames take the floor's state.
bool body_meshes_fit_floor(BodyMeshes *meshes, const Run *stored, Scene *scene, Error *error);

void body_meshes_free(BodyMeshes *meshes);
