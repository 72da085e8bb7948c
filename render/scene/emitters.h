// Lists a frame's emissive bodies for light sampling. Planes are left to BSDF sampling.
#pragma once

#include "render/scene/frame_scene.h"

// Builds the light BVH. The Accels must be built.
void emitters_build(FrameScene *frame_scene, size_t instances, Vec3 camera);
