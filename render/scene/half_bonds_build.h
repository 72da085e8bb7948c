// Attaches a frame's bonds to the spheres of its FrameScene.
#pragma once

#include "render/scene/frame_scene.h"

// The instances must be written. `instances` has their states and `items` their bounds, by index.
// Those grow to hold the halves, and a sphere grows to be as wide as its widest.
void half_bonds_build(FrameScene *frame_scene, const Frame *frame, const Frame *instances,
                      BvhItem *items, Pool *pool);
