// What modifiers.c prepares and apply.c uses. It is read-only once open, so threads may share it.
#pragma once

#include "run/modifiers/body_meshes.h"
#include "run/modifiers/bond_step.h"
#include "run/modifiers/centre.h"
#include "run/modifiers/modifiers.h"
#include "run/modifiers/replicate.h"
#include "run/modifiers/type_styles.h"
#include "run/modifiers/unwrap.h"

struct Modifiers {
    struct ModifierPipeline *pipeline;
    RunView view;
};

typedef struct ModifierPipeline {
    Modifiers views[VIEW_STORED];
    RunDesc stored, replicated, shown;
    CellStyle cell;         // with its preset applied
    bool only_preset_moves; // so bodies are measured where they are stored
    uint64_t wraps;         // the periodic edges of the first keyframe's cell
    uint64_t unwrapped;     // those along which the file's positions or the unwrapping carry on
    bool resets_origin;     // the import inferred one, but bodies go into the cell at zero
    Unwrapping *unwrapping; // or NULL
    int molecule_column;    // by which molecules are made whole; -1 for by their bonds
    BondStep bond_step;
    Centring centring;
    Replicas replicas;
    BodyMeshes meshes;
    Selection select, highlight;
    TypeStyler *styler; // or NULL
} ModifierPipeline;
