// Frustum fitting: a Framing's side planes, and the camera pose that keeps the action inside them.
#pragma once

#include "animation/framing.h"
#include "render/scene/occluders.h"

// The fraction of the picture's width or height that the action may fill.
#define FILL 0.9

enum { LEFT, RIGHT, BOTTOM, TOP, FRUSTUM_SIDES };

static inline bool is_orthographic(const Framing *framing) {
    return framing->scene->camera.projection == PROJECTION_ORTHOGRAPHIC;
}

// Degrees from one viewpoint of the orbit to the next.
double frustum_viewpoint_step(const Framing *framing);

// Only its axes and its slopes mean anything.
View frustum_view(const Framing *framing, int viewpoint);

// Sets the view direction, and empties the planes.
void frustum_look_along(Framing *framing, Vec3 forward);

Vec3 frustum_fit_look_at(const Framing *framing);

// For a pose that has its `look_at`. An orthographic one gets its height too, unless it has one.
void frustum_fit_position(const Framing *framing, const Occluders *occluders, CameraPose *pose);
