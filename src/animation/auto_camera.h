// Goes through a run to choose whatever the scene's camera leaves out.
#pragma once

#include "animation/cell_zoom.h"
#include "animation/follow_path.h"
#include "animation/framing.h"
#include "render/scene/camera_view.h"
#include "run/input.h"

// A travelling camera frames the subject of `route` as seen from its path, smoothed over `reach`
// seconds, and the stance is for the run's start. Other cameras frame the whole action, and fill
// `zoom`, unless it is NULL, if they should follow the run's cell.
bool scout_stance(const Input *input, Brief brief, const Route *route, double reach,
                  CameraPose *stance, CellZoom *zoom, Error *error);
