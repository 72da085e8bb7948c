// Chooses the casters that shadow rays are refracted through, or reflected in.
#pragma once

#include "render/scene/frame_scene.h"

// Lists the caustics' clear boxes and mirrors, and adds to their roles.
void flat_casters_choose(FrameScene *frame_scene);
