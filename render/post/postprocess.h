// Post-processing of a traced image: shadow catcher, outlines and white background. Also the AOV
// passes.
#pragma once

#include "core/model/image.h"
#include "render/post/gbuffer.h"

// Whether `postprocess` would change anything.
bool postprocess_is_needed(const RenderScene *render_scene);

// Makes `image` from `traced`, which must be a different image.
void postprocess(Cpu cpu, const FrameScene *frame_scene, const Image *traced, Image *image);

// One step of that, in place.
void postprocess_outlines(Cpu cpu, const FrameScene *frame_scene, Image *image);

// Receives a tile of pixels, and its G-buffer with a border of `margin` samples.
typedef void GBufferTask(void *context, SampleRect pixels, SampleRect samples,
                         const GBufferSample *gbuffer);

// Traces the G-buffer in tiles, in parallel.
void gbuffer_visit(Cpu cpu, const FrameScene *frame_scene, int supersampling, int margin,
                   GBufferTask *task, void *context);

// The depth, normal or id image that the scene asks for. A depth of `far` metres is white.
void aov_render(Cpu cpu, const FrameScene *frame_scene, double far, Image *image);
