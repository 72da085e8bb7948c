// Fills a FrameScene's per-instance shading records: colour, material and pattern scale.
#pragma once

#include "render/scene/frame_scene.h"

// Sets the shading records of `count` instances from number `first` on, but for their handles.
void instance_materials_write(FrameScene *frame_scene, const BodyState *states, size_t first,
                              size_t count);

// In metres. The default suits the body, or on a plane the view. It is 0 for a picture that covers
// each face once.
double pattern_size(const RenderScene *render_scene, const Body *body, Shape shape);

// Along a plane's own x and z, m; zero if it has no pattern.
Vec3 pattern_period(const RenderScene *render_scene, const Body *plane);
