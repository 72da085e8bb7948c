// Which of a run's bodies are drawn, where and with what between them, as a scene describes it.
#pragma once

#include "core/model/scene.h"

#define EVERY_MESH "*"

typedef struct Display {
    const char *select, *highlight; // expressions
    double radius_scale;            // of spheres; NaN if unset
    bool legend;                    // of the bodies' own colours
    LIST(const struct TypeStyle) types;
    const struct BondStyle *bonds;
    const struct ForceChainStyle *force_chains;
    const struct CellStyle *cell;
    LIST(BodyDesc) meshes; // by the name of a body, a group or a type, or by EVERY_MESH
} Display;

static inline bool scene_has_legend(const Scene *scene) {
    return scene->display && scene->display->legend;
}

// Whether render.color_by names a column of molecules' ids, and gives no range. Such numbers are
// coloured as categories.
bool color_by_shows_molecules(const Scene *scene);
