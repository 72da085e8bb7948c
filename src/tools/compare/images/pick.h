// Picking: casts rays through an image region to find the bodies visible there, and those that
// shadow it.
#pragma once

#include "animation/camera_animation.h"
#include "tools/compare/images/comparison.h"

// For an image of the size in the run's render settings. Uses a pinhole camera at mid-shutter, with
// no reflection or refraction. Shadows are those of the first light.
bool pick_region(const CameraAnimation *animation, long frame, PixelRect rect, RegionBodies *pick,
                 Error *error);
