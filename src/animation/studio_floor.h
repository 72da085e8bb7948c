// Where a studio lays its floor, in a scene that has none.
#pragma once

#include "animation/camera_animation.h"

// Along studio_up, m. It is below every body and the camera throughout the film, so it hides
// nothing, and it touches the lowest static body or the bottom of the bounds.
bool studio_floor_find(const CameraAnimation *animation, double *height, Error *error);

// The highest that it may be for the camera to stay above it.
double studio_floor_below_camera(const CameraAnimation *animation);
