// One frame's wire frame, trails, arrows and contact points.
#pragma once

#include "animation/camera_animation.h"
#include "draw/overlay/marks.h"

// `frame` is the run's state at that frame of the film, with its colours painted.
bool frame_marks_draw(MarkContext *marker, const CameraAnimation *animation, double film_frame,
                      const Frame *frame, Pool *pool, Error *error);
