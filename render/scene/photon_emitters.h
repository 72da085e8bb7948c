// Chooses the emissive bodies that send photons.
#pragma once

#include "render/scene/frame_scene.h"

// Sets the caustics' emitters, at most `limit` of them, and their shares. The casters must be
// listed.
void photon_emitters_choose(FrameScene *frame_scene, size_t instances, size_t limit);

// The irradiance that an emissive instance gives at 1 m, summed over the channels.
double emitter_intensity(const FrameScene *frame_scene, uint32_t instance);
