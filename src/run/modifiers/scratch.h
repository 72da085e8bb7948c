// One thread's buffers for the modifier pipeline.
#pragma once

#include "run/modifiers/apply.h"
#include "run/modifiers/faces.h"
#include "run/modifiers/placement.h"

struct ModifierScratch {
    BondScratch *bonds;
    ConnectivityList faces;
    Placement placement;
    const ModifierPipeline *pipeline; // that placed it, if it is of a keyframe
    size_t keyframe;
    ReplicaScratch replicas;
    Bytes holds, by_id;
};
