// The margins that an overlay's captions take. They are estimated without a font, so that the
// automatic camera can keep the action clear of them.
#pragma once

#include "core/model/bond_style.h"
#include "core/model/display.h"
#include "core/model/frame.h"

// In ems.
#define CAPTION_GAP 0.5
#define TITLE_SIZE 1.2
#define AXES_SIDE 4.8

// All in pixels.
typedef struct {
    double em;
    double left, right, bottom, top;
    double key_width; // the maximum for a colour bar or a legend
    double inset_width, inset_height;
} OverlayLayout;

OverlayLayout layout_compute(const Scene *scene);

// Molecules are too many to list, unless that is asked for.
static inline bool layout_explains_bodies(const Scene *scene) {
    return scene_has_legend(scene) ||
           (scene->render.color_by &&
            (scene->overlay.color_bar != SWITCH_UNSET || !color_by_shows_molecules(scene)));
}

static inline bool layout_explains_forces(const Scene *scene) {
    return scene->display && scene->display->force_chains && scene->display->force_chains->show;
}

static inline bool layout_has_color_key(const Scene *scene) {
    return (layout_explains_bodies(scene) || layout_explains_forces(scene)) &&
           switch_is_on(scene->overlay.color_bar, true);
}

// Whether the key decides all the colours that it explains, so that one can serve several runs.
static inline bool layout_key_can_be_shared(const Scene *scene) {
    return scene->render.color_by && !layout_explains_forces(scene);
}

// What overlay.bounds draws: physics.bounds, or else the frame's cell, which may be none.
Cell layout_bounds_cell(const Scene *scene, const Frame *frame);

// Under render.color_by, a fixed body turns grey, so that its colour is not read as a value. Glass
// and emitters stay as they are.
static inline bool color_by_greys(const Material *material) {
    return material->transmission == 0 && material->emission == 0;
}
