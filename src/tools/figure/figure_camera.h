// Automatic camera of a ray-traced figure: its pose, and the panels' aspect ratio.
#pragma once

#include "render/scene/camera_view.h"
#include "tools/figure/figure_run.h"

// Whether the scene leaves the camera's position unset, so that any aspect ratio will do.
bool figure_camera_is_auto(const Scene *scene);

// Width over height: the scene's own, or the best fit to the action within those bounds.
bool figure_camera_aspect(const FigureRuns *runs, double min_aspect, double max_aspect,
                          double *aspect, Error *error);

// Places each automatic camera to frame its run's times at the scene's resolution. Runs with the
// same bodies get the same camera, so that they can be compared.
bool figure_camera_place(FigureRuns *runs, Error *error);

// Projects a point to normalised image coordinates, from the top left. NaN behind the camera.
Point figure_camera_project(const View *view, Vec3 point);
