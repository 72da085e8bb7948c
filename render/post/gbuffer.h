// G-buffer: unshaded primary hits, for outlines, hidden-line tests and AOVs.
#pragma once

#include "render/scene/frame_scene.h"

enum { GBUFFER_TILE_WIDTH = 64, GBUFFER_TILE_HEIGHT = 32 }; // pixels

// A rectangle of pixels or samples, counted from the image's top left corner.
typedef struct {
    int left, top, width, height;
} SampleRect;

typedef struct {
    int supersampling; // samples per pixel side
    int margin;        // at least this many samples round each tile
    bool has_surfaces; // else only `body` and `depth` are set
    bool skips_planes; // a hit on a plane counts as a miss
    bool is_rotated;   // a rotated grid, whose samples give an upright edge twice as many levels
    float min_opacity; // a blended surface is hit if it has at least this; 0 if none is
    bool skips_crowds; // only lit layers can be hit
} GBufferFormat;

// Rays go through the centre of the lens, at the middle of the shutter interval. Samples outside
// the image are clamped to its edge. Each array is row-major, and is padded for SIMD.
typedef struct {
    GBufferFormat format;
    SampleRect pixels, samples;
    bool is_empty; // with `skips_planes`: every sample is a miss, and no array is set
    int pitch;
    int32_t *body; // its index in the frame's states; -1 for a miss
    float *depth;  // along the camera's axis, m; REAL_FAR for the sky
    // Like `body`, but the links of one joint share a value, as do all bonds.
    int32_t *object;
    float *size; // about the body's radius, in pixels; 0 for a plane or a miss
    // Only in a frame with blended instances: what those before the hit leave of it, times its own
    // opacity. It is 0 for a miss.
    float *visibility;
    float *point[3], *normal[3]; // camera-relative; not set for a miss
} GBuffer;

// Of a sample, counted from the image's corner.
static inline int gbuffer_index(const GBuffer *gbuffer, int x, int y) {
    return (y - gbuffer->samples.top) * gbuffer->pitch + x - gbuffer->samples.left;
}

typedef void GBufferKernel(const FrameScene *frame_scene, GBuffer *gbuffer);

typedef void GBufferTask(void *context, const GBuffer *gbuffer);

// Traces the G-buffer in tiles, in parallel.
void gbuffer_visit(Cpu cpu, const FrameScene *frame_scene, GBufferFormat format, GBufferTask *task,
                   void *context);
