// Post-processing of a traced image: shadow catcher, outlines and white background. Also the AOV
// passes.
#pragma once

#include "render/post/alpha.h"
#include "render/scene/frame_scene.h"

// Whether `postprocess` would change anything.
bool postprocess_is_needed(const RenderScene *render_scene);

// Makes `image` from `traced`, which must be a different image.
void postprocess(Cpu cpu, const FrameScene *frame_scene, const Image *traced, Image *image);

// The depth, normal or id image that the scene asks for. A depth of `far` metres is white.
void aov_render(Cpu cpu, const FrameScene *frame_scene, double far, Image *image);
