// The last steps in building a Model: its joints, and its soft bodies' tetrahedral meshes.
#pragma once

#include "core/model/frame.h"

// The model's bodies must be in the order of their BodyDescs. `start` is frame 0.
bool build_joints(const Scene *scene, Model *model, Frame *start, Error *error);

bool build_soft_bodies(const Scene *scene, Model *model, Frame *start, Error *error);
