// The renderer's entry point: from a FrameScene to pixels, with the CPU's fastest kernels.
#pragma once

#include "core/model/image.h"
#include "render/denoise/row_buffer.h"
#include "render/scene/dirty_regions.h"

// The first pass estimates variance, and the rest filter.
enum { ATROUS_PASSES = 5 };

// Pixels between a pass's taps; at most ROW_MARGIN.
static inline int atrous_step(int pass) {
    static const int steps[ATROUS_PASSES] = {1, 1, 2, 5, 10};
    return steps[pass];
}

typedef struct {
    TileRayBounds tile_bounds;
    bool was_reused;
} PhongTileRecord;

// Scratch memory for rendering. A zeroed RenderBuffers is ready, and serves one image at a time.
typedef struct {
    RowBuffer guides;
    RowBuffer signals[2]; // ping-pong: each pass reads one and writes the other
    DirtyRegions dirty_regions;
    ARRAY(PhongTileRecord) phong_tiles;
} RenderBuffers;

static inline const RowBuffer *pass_input(const RenderBuffers *buffers, int pass) {
    return &buffers->signals[pass % 2];
}

void renderer_draw(Cpu cpu, const FrameScene *frame_scene, RenderBuffers *buffers, Image *image);

// Gives the same image, but may reuse tiles of the last one. `buffers` and `image` must be zeroed,
// or as the last call left them for a frame of the same movie. Returns the rows that may have
// changed.
RowSpan renderer_redraw(Cpu cpu, const FrameScene *frame_scene, RenderBuffers *buffers,
                        Image *image);

void render_buffers_free(RenderBuffers *buffers);

// With a border of one pixel, a Phong tile is a whole number of packets.
enum { PHONG_TILE_WIDTH = 62, PHONG_TILE_HEIGHT = 62 };

// `tile_bounds` may be NULL.
typedef void PhongTileKernel(const FrameScene *frame_scene, Image *image, int left, int top,
                             TileRayBounds *tile_bounds);

// Traces a tile into `buffers` if it is to be denoised, and otherwise into the image.
typedef void PathTileKernel(const FrameScene *frame_scene, const RenderBuffers *buffers,
                            Image *image, int left, int top);

// One a-trous pass over one row.
typedef void AtrousKernel(const FrameScene *frame_scene, const RenderBuffers *buffers, int pass,
                          int y);

// refine_shadows_row traces more direct light where pass 0 found high variance. remodulate_row
// replaces the raw colour by the filtered signals times albedo.
typedef void DenoiseRowKernel(const FrameScene *frame_scene, const RenderBuffers *buffers, int y);

// Tone maps one row of that colour into the image.
typedef void ResolveKernel(const FrameScene *frame_scene, const RenderBuffers *buffers,
                           Image *image, int y);
