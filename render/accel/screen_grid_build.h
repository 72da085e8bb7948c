// The part of a FrameScene that projects its bodies onto curtains, for the camera and for sharp
// suns.
#pragma once

#include "render/scene/frame_scene.h"

// Its lenses, lamps and placings must be set.
void stage_project(FrameScene *stage, Pool *pool);

void stage_free_curtains(FrameScene *stage);
