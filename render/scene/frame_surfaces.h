// The parts of an imported surface in one frame, as meshes that the kernels can trace.
#pragma once

#include "render/scene/frame_scene.h"

// Builds the meshes, and poses the parts that have any faces.
void frame_surfaces_build(FrameScene *frame_scene, const View *view, const Frame *frame,
                          Pool *pool);

// After that: takes the vertices out of ExtraPoses.frame, but for those that must hold bonds, which
// become as thin as them.
void frame_surfaces_hide_vertices(FrameScene *frame_scene, const Frame *frame);

// For an extra instance that is a part: the tint of its instance.
Tint frame_surfaces_tint(const FrameScene *frame_scene, size_t extra);

// The id of the vertex that is nearest to a point, in the world, of the instance with that index in
// `shadings`. It is UINT32_MAX unless that is a part of a surface.
uint32_t surface_vertex_near(const FrameScene *frame_scene, int32_t body, Vec3 point);

void frame_surfaces_destroy(struct FrameSurfaces *surfaces);
