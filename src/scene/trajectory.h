// The default look of an imported trajectory: sky, floor, and a material for each type.
#pragma once

#include "core/model/trajectory.h"
#include "scene/fields/fields.h"

// Fills in the camera's up and the sky, where the scene at `root` leaves them out.
void trajectory_apply_look_defaults(Scene *scene, const JsonLocation *root);

// Appends the BodyDescs that the imported bodies refer to, which give them their looks.
bool trajectory_add_body_descs(Scene *scene, const Model *model, Error *error);
