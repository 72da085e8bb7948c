// Render settings as the JSON metadata that an image file carries.
#pragma once

#include "animation/camera_animation.h"

// The scene's keys as they stand after --set and the flags. It holds no paths, and is the same for
// a scene as for its keyframes. The caller frees it.
char *settings_describe(const Input *input);

// Appends an object with what was worked out for one frame: its time, its camera, and the scales of
// its colours and marks.
void settings_describe_frame(const CameraAnimation *animation, double frame, Bytes *text);
