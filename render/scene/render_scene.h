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
    const Cast *cast;
    View home; // default suns and sizes suit this view
    Plan plan;
    Heavens heavens;
    Finishes finishes;
    Props props;
    Section cut;
    int slices; // the open shutter's time is cut into this many; 0 for no motion blur
} Scenery;

void scenery_make(Scenery *scenery, const Scene *scene, const Cast *cast, const Assets *assets,
                  const View *home, Isa isa);
void scenery_free(Scenery *scenery);
