// The last steps in making a cast: its joints, and its soft bodies' lattices.
#pragma once

#include "core/model/frame.h"

// The cast's bodies must be in the order of their entries. `start` is frame 0.
bool rigging_join(const Scene *scene, Model *model, Frame *start, Error *error);

bool rigging_fill_soft_bodies(const Scene *scene, Model *model, Frame *start, Error *error);
