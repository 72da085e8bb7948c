// Render settings as the JSON metadata that an image file carries.
#pragma once

#include "animation/camera_animation.h"
#include "io/json/json.h"

// The scene's keys as they stand after --set and the flags. It holds no paths, and is the same for
// a scene as for its keyframes.
// The caller deletes it.
cJSON *settings_to_json(const RunDesc *desc);

// The same as text, which the caller frees.
char *settings_describe(const RunDesc *desc);

// The text of `settings` after a member `shown`, with one frame's time, its camera, and the scales
// of its colours and marks. Threads may share `settings`. The caller frees the text.
char *settings_describe_frame(cJSON *settings, const CameraAnimation *animation, double frame);
