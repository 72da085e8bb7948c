// How a run's periodic cell and the bodies in it are shown, as `display.cell` describes it.
#pragma once

#include "core/model/display.h"

typedef enum { CELL_EDGES_OUTER, CELL_EDGES_UNIT, CELL_EDGES_ALL } CellEdges;

typedef enum {
    CELL_PRESET_NONE,
    CELL_PRESET_MOLECULES,
    CELL_PRESET_SOLUTE,
    CELL_PRESET_CRYSTAL,
    CELL_PRESET_MOLECULAR_CRYSTAL
} CellPreset;

typedef struct CellStyle {
    Vec3 replicate; // whole counts along the edges
    bool wrap, unwrap, whole_molecules, boundary_atoms;
    double boundary_margin; // as a fraction of an edge
    const char *center;     // an expression
    CellEdges edges;
    CellPreset preset;
} CellStyle;

#define CELL_STYLE_DEFAULTS .replicate = {1, 1, 1}, .boundary_margin = 0.01

// As the scene gives it, with no preset applied.
static inline CellStyle scene_cell_style(const Scene *scene) {
    return scene->display && scene->display->cell ? *scene->display->cell
                                                  : (CellStyle){CELL_STYLE_DEFAULTS};
}

static inline bool cell_style_has_copies(const CellStyle *style) {
    return style->boundary_atoms || vec3_max_component(style->replicate) > 1;
}
