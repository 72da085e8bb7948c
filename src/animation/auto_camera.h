// The automatic camera: scans a run to choose whatever the scene's camera leaves out.
#pragma once

#include "animation/cell_zoom.h"
#include "animation/follow_path.h"
#include "animation/framing.h"
#include "render/scene/camera_view.h"
#include "run/run.h"

typedef LIST(const Run *const) RunList;

// A tracking camera frames the subject of `follow_path` relative to that path, smoothed over
// `smoothing` seconds, and the pose is for the run's start. Other cameras frame the whole action,
// and fill `zoom`, unless it is NULL, if they should follow the run's cell. They frame `others`
// too, from the direction that suits `run`.
bool auto_camera_solve(const Run *run, RunList others, FramingConstraints constraints,
                       const FollowPath *follow_path, double smoothing, CameraPose *pose,
                       CellZoom *zoom, Error *error);
