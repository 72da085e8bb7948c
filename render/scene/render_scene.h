// Render data shared by all frames of a movie. It is immutable once built, and borrows its inputs.
#pragma once

#include "core/model/model.h"
#include "render/materials/material.h"
#include "render/scene/environment.h"
#include "render/scene/extra_instances.h"
#include "render/scene/piece_table.h"
#include "render/scene/settings.h"

// The unit normal points to the side that is removed; it is zero for no clipping.
typedef struct {
    Vec3 point, normal;
} ClipPlane;

// Signed distance, positive on the removed side.
static inline double clip_plane_distance(ClipPlane cut, Vec3 point) {
    return vec3_dot(vec3_sub(point, cut.point), cut.normal);
}

typedef struct {
    const Scene *scene; // these two include the extra instances
    const Model *model;
    View home_view; // default suns and sizes suit this view
    ResolvedSettings settings;
    Environment environment;
    MaterialTable materials;
    ExtraInstances extras;
    PieceTable pieces;
    ARRAY(float) mesh_thicknesses; // of closed glass meshes, by id, over the largest half extent
    ClipPlane cut;
    int slices;                      // time slices of the shutter interval; 0 for no motion blur
    const struct Interior *interior; // set by its owner; NULL outdoors; see render/pilot
} RenderScene;

void render_scene_build(RenderScene *render_scene, const Scene *scene, const Model *model,
                        const Assets *assets, const View *home_view, Isa isa);
void render_scene_free(RenderScene *render_scene);
