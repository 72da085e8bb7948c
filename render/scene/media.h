// The media inside glass bodies: index of refraction, Beer-Lambert absorption, and priority where
// bodies overlap. render/trace/kernels/medium.h finds the medium at a point.
#pragma once

#include "render/scene/frame_scene.h"

// Glass bodies that can lie flat are shrunk by this fraction of their thickness. The air gap that
// this leaves under a resting one keeps its face from z-fighting with the floor.
double glass_shrink(const FrameScene *frame_scene, const View *view, const BodyState *state);

// Fills RenderScene.mesh_thicknesses, once the materials are built.
void media_measure_meshes(RenderScene *render_scene);

// Fills FrameScene.media, once the glass BVHs are built, and pads their boxes by each body's
// contact margin. The pool may be NULL.
void media_build(FrameScene *frame_scene, const View *view, const Frame *frame, Pool *pool);
