// The part of a FrameScene that says how each body looks.
#pragma once

#include "render/scene/frame_scene.h"

// A plane's pattern repeats after this many times its size, so that the plane's centre can be kept
// near the camera.
enum { PATTERN_PERIOD = 2, NOISE_PERIOD = 256 };

// Wood is noise drawn out this many times along the grain.
enum { WOOD_STRETCH = 16 };

// Sets the surfaces, but for their handles, and the lots of those that glow.
void stage_dress(FrameScene *stage, const Frame *frame, Pool *pool);

// Along a plane's own x and z, m; zero if it has no pattern.
Vec3 pattern_period(const RenderScene *render_scene, const Body *plane);
