// The bodies that a figure is about: those named with --body.
#pragma once

#include "animation/series/subjects.h"
#include "tools/figure/sweep.h"

typedef Subjects BodySelection;

// Empty without --body. The caller frees `items`.
bool body_selection_find(const ParameterSweep *sweep, const RunDesc *desc, BodySelection *selection,
                         Error *error);

// An empty selection has every dynamic body.
bool body_selection_has(const BodySelection *selection, const Model *model, uint32_t id);
