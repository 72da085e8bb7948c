// What a scene's cameras ask for, as far as that needs no keyframes.
#pragma once

#include "animation/camera_animation.h"

// Points that the scene leaves out are still NaN.
CameraPose camera_first_pose(const Camera *camera);

// Finds the bodies that the camera names, and resolves each key's focus and ease.
bool camera_keys_resolve(CameraAnimation *animation, const RunDesc *desc, const Camera *camera,
                         Error *error);
