// From a Scene to a Model and its initial state.
#pragma once

#include "core/base/progress.h"
#include "core/model/frame.h"

// Fills an empty model and frame 0. The caller frees both, even on failure. `name` is for messages.
bool scene_build_model(const Scene *scene, const char *name, Model *model, Frame *start,
                       const Progress *progress, Error *error);
