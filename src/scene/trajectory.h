// The default look of an imported trajectory: sky, floor, and a material for each type.
#pragma once

#include "core/model/trajectory.h"
#include "scene/fields/fields.h"

// Fills in the camera's up and the sky, where the scene at `root` leaves them out.
void trajectory_apply_look_defaults(Scene *scene, const JsonLocation *root);

// Appends the BodyDescs that the imported bodies refer to, which give them their looks.
bool trajectory_add_body_descs(Scene *scene, const Model *model, Error *error);

// After that: whether the description is that of a mesh from the table.
bool trajectory_desc_is_mesh(const Scene *scene, size_t desc_index);

// Likewise, the type of the bodies that have this description, or NULL.
const char *trajectory_desc_type(const Scene *scene, const Model *model, size_t desc_index);

// For a run with no times, whose drives are written in its steps or frames: turns them to playback
// seconds. The scene's shapes must be built.
void trajectory_count_drives(Scene *scene, double first_count, double counts_per_second);
