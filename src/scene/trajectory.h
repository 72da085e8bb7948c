// A scene that shows another program's run.
#pragma once

#include "core/model/trajectory.h"
#include "scene/fields.h"

extern const Table TRAJECTORY_TABLE;

// Such a scene is not simulated, so it may hold only what is fixed.
bool check_trajectory_scene(const Scene *scene, const Place *place, Error *error);

// Fills in the camera's up and the sky, where the scene at `root` leaves them out.
void trajectory_settle_look(Scene *scene, const Place *root);

// Appends the entries that the imported bodies in the cast refer to, which give them their looks.
bool scene_add_imported_entries(Scene *scene, const Model *model, Error *error);
