// Where the camera stands for a figure's pictures, and what shape they are.
#pragma once

#include "render/scene/camera_view.h"
#include "tools/figure/figure_run.h"

// Whether the scene leaves the camera's place wholly open, so that the picture may be any shape.
bool viewpoint_is_free(const Scene *scene);

// Width over height: the scene's own, or what suits the action, within those bounds.
bool viewpoint_aspect(const Takes *takes, double least, double most, double *aspect, Error *error);

// Gives each free camera a place that shows the moments at its scene's size. Runs of
// the same bodies get the same one, so that they can be compared.
bool viewpoint_settle(const Takes *takes, Error *error);

// Where a point falls, as shares of the picture from its top left. NaN if it is behind the camera.
Point viewpoint_project(const View *view, Vec3 point);
