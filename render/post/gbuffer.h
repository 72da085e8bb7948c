// What the camera's rays meet, with no shading: for outlines, hidden lines, and data images.
#pragma once

#include "render/scene/frame_scene.h"

// A point of a body that the camera sees.
typedef struct {
    int32_t body; // its place in the frame's states; -1 for none, and then only `depth` is set
    float depth;  // along the camera's axis, m; REAL_FAR for the sky
    Float3 point; // from the camera
    Float3 normal;
    float size; // about the body's radius, in pixels; 0 for a plane
} GBufferSample;

// Samples of the picture, `fineness` to a pixel's side, counted from its top left corner. Those
// outside the picture repeat its edge.
typedef struct {
    int left, top, width, height, fineness;
} Raster;

// Through the middle of the lens, at the middle of the shutter's time. It fills a row at a time.
typedef void SoundingKernel(const FrameScene *stage, Raster raster, GBufferSample *soundings);

// For each pixel of the raster, the share of their light that bodies take from the planes there.
typedef void ShadeKernel(const FrameScene *stage, Raster raster, float *shade);
