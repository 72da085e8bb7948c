// What all the frames of a film share. It is read-only once made, and borrows what it was made
// from.
#pragma once

#include "core/model/model.h"
#include "render/scene/environment.h"
#include "render/scene/instances.h"
#include "render/scene/material.h"
#include "render/scene/settings.h"

// The cutting plane. Its unit normal points to the side that is taken away; zero for no cut.
typedef struct {
    Vec3 point, normal;
} Section;

// Above 0 where things are taken away.
static inline double section_height(Section cut, Vec3 point) {
    return vec3_dot(vec3_sub(point, cut.point), cut.normal);
}

typedef struct {
    const Scene *scene; // these two include the props
    const Model *model;
    View home; // default suns and sizes suit this view
    ResolvedSettings plan;
    Heavens heavens;
    Finishes finishes;
    Props props;
    Section cut;
    int slices; // the open shutter's time is cut into this many; 0 for no motion blur
} RenderScene;

void render_scene_build(RenderScene *render_scene, const Scene *scene, const Model *model,
                        const Assets *assets, const View *home, Isa isa);
void render_scene_free(RenderScene *render_scene);
