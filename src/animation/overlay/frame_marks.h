// Draws one frame's world-space overlays: cell wireframe, trails, arrows and contact points.
#pragma once

#include "animation/overlay/overlay_plan.h"
#include "draw/overlay/marks.h"

// `frame` has its colours applied. Impacts since `previous_time`, that of the film's frame before,
// count as contacts.
bool frame_marks_draw(MarkContext *marks, const OverlayPlan *overlay_plan, const Run *run,
                      double previous_time, const Frame *frame, Pool *pool, Error *error);
