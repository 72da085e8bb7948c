// Picking: one ray through the scene that is drawn, so it meets just what the picture shows.
#pragma once

#include "tools/view/pictures/preview.h"

typedef struct {
    uint32_t id; // past the model's last if it is no body
    Vec3 point;  // NaN for the sky
    double depth;
} PickHit;

// `x` and `y` are in the shot's pixels. It leaves the prepared preview aimed along the ray.
PickHit pick_trace(Preview *preview, const View *view, double x, double y);
