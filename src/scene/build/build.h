// The last steps in building a Model: a check of the start, its joints, and its tetrahedral meshes.
#pragma once

#include "core/model/frame.h"

// The model's bodies must be in the order of their BodyDescs. `start` is frame 0.
bool build_joints(const Scene *scene, Model *model, Frame *start, Error *error);

bool check_coincident_bodies(const Scene *scene, const Model *model, const Frame *start,
                             Error *error);

bool build_soft_bodies(const Scene *scene, Model *model, Frame *start, Error *error);
