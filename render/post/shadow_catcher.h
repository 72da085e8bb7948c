// Shadow catcher: planes that the camera does not see, but that still show the shadows on them.
#pragma once

#include "core/model/image.h"
#include "render/post/gbuffer.h"

// For each pixel of the rectangle, the fraction of the planes' light that bodies occlude.
typedef void ShadowCatcherKernel(const FrameScene *frame_scene, SampleRect rect, float *shadow);

// Does nothing unless the settings hide the planes.
void shadow_catcher_composite(Cpu cpu, const FrameScene *frame_scene, Image *image);
