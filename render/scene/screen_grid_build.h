// Projects a FrameScene's instances onto screen grids, for the camera and for suns with hard
// shadows.
#pragma once

#include "render/scene/frame_scene.h"

// Its cameras, lights and transforms must be set.
void screen_grids_build(FrameScene *frame_scene, Pool *pool);

void screen_grids_free(FrameScene *frame_scene);
