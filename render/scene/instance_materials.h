// Fills a FrameScene's per-instance shading records: colour, material and pattern scale.
#pragma once

#include "render/scene/frame_scene.h"

// Sets the shading records, except for their handles.
void instance_materials_build(FrameScene *frame_scene, const Frame *frame, Pool *pool);

// Along a plane's own x and z, m; zero if it has no pattern.
Vec3 pattern_period(const RenderScene *render_scene, const Body *plane);
