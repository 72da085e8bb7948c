// The default look of an imported trajectory: sky, floor, and a material for each type.
#pragma once

#include "core/model/trajectory.h"
#include "scene/fields.h"

// Fills in the camera's up and the sky, where the scene at `root` leaves them out.
void trajectory_settle_look(Scene *scene, const Place *root);

// Appends the entries that the imported bodies refer to, which give them their looks.
bool scene_add_imported_entries(Scene *scene, const Model *model, Error *error);
