// G-buffer: unshaded primary hits, for outlines, hidden-line tests and AOVs.
#pragma once

#include "render/scene/frame_scene.h"

// One primary hit.
typedef struct {
    int32_t body; // its index in the frame's states; -1 for a miss, and then only `depth` is set
    float depth;  // along the camera's axis, m; REAL_FAR for the sky
    Float3 point; // camera-relative
    Float3 normal;
    float size; // about the body's radius, in pixels; 0 for a plane
} GBufferSample;

// A rectangle of samples, `supersampling` per pixel side, counted from the image's top left corner.
// Those outside the image are clamped to its edge.
typedef struct {
    int left, top, width, height, supersampling;
} SampleRect;

// Through the centre of the lens, at the middle of the shutter interval. The output is row-major.
typedef void GBufferKernel(const FrameScene *frame_scene, SampleRect rect, GBufferSample *gbuffer);
