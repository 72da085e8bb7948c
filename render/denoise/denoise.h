// The denoiser's row kernels: variance estimation, a-trous filtering, remodulation and resolve.
#pragma once

#include "core/model/image.h"
#include "render/film/render_buffers.h"

// The first pass estimates variance, and the rest filter.
enum { ATROUS_PASSES = 5 };

// Pixels between a pass's taps; at most ROW_MARGIN.
static inline int atrous_step(int pass) {
    static const int steps[ATROUS_PASSES] = {1, 1, 2, 4, 8};
    return steps[pass];
}

// One a-trous pass over one row.
typedef void AtrousKernel(const FrameScene *frame_scene, const RenderBuffers *buffers, int pass,
                          int y);

// refine_shadows_row traces more direct light where pass 0 found high variance. remodulate_row
// replaces the raw colour by the filtered signals times albedo.
typedef void DenoiseRowKernel(const FrameScene *frame_scene, const RenderBuffers *buffers, int y);

// Tone maps one row of that colour into the image.
typedef void ResolveKernel(const FrameScene *frame_scene, const RenderBuffers *buffers,
                           Image *image, int y);
