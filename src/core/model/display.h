// Which of a run's bodies are drawn, where and with what between them, as a scene describes it.
#pragma once

#include "core/model/scene.h"

typedef struct Display {
    const char *select, *highlight; // expressions
    double radius_scale;            // of spheres; NaN if unset
    const struct TypeStyles *types;
    const struct BondStyle *bonds;
    const struct ForceChainStyle *force_chains;
    const struct CellStyle *cell;
} Display;
