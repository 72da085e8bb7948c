// Render data shared by all frames of a movie. It is immutable once built, and borrows its inputs.
#pragma once

#include "core/model/model.h"
#include "render/materials/material.h"
#include "render/scene/environment.h"
#include "render/scene/extra_instances.h"
#include "render/scene/settings.h"

// The unit normal points to the side that is removed; it is zero for no clipping.
typedef struct {
    Vec3 point, normal;
} Section;

// Signed distance, positive on the removed side.
static inline double section_height(Section cut, Vec3 point) {
    return vec3_dot(vec3_sub(point, cut.point), cut.normal);
}

typedef struct {
    const Scene *scene; // these two include the extra instances
    const Model *model;
    View home_view; // default suns and sizes suit this view
    ResolvedSettings plan;
    Heavens environment;
    MaterialTable materials;
    ExtraInstances props;
    Section cut;
    int slices; // time slices of the shutter interval; 0 for no motion blur
} RenderScene;

void render_scene_build(RenderScene *render_scene, const Scene *scene, const Model *model,
                        const Assets *assets, const View *home_view, Isa isa);
void render_scene_free(RenderScene *render_scene);
