// Which bodies the camera sees in a part of a frame, and which cast shadows there.
#pragma once

#include "animation/camera_animation.h"
#include "tools/compare/comparison.h"

// For a picture of the size in the run's render settings. It looks through the middle of the lens
// at the middle of the shutter's time, and does not follow reflections or see through glass.
// Shadows are those of the first light.
bool witness_find(const CameraAnimation *animation, long frame, Area area, Witness *witness,
                  Error *error);
