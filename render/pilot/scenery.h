// A frame's scene without the bodies that move. What is learnt from it is the same in each frame.
#pragma once

#include "render/scene/frame_scene.h"

// Builds `to`, whose memory is reused, from the static bodies and the planes of `from`.
void scenery_build(Accel *to, const Accel *from, const FrameScene *scene, Pool *pool);

size_t scenery_count(const FrameScene *scene);
