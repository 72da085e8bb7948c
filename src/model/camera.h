// The camera and the film's pace, as a scene describes them. docs/camera.md explains each key.
#pragma once

#include "model/optional.h"

typedef struct {
    Vec3 position, look_at, up;
    double fov;
} Camera;

typedef struct {
    double speed;
} Ramp;
