// From a FrameScene to pixels, with the best kernels that the processor can run.
#pragma once

#include "core/model/image.h"
#include "render/denoise/row_buffer.h"
#include "render/scene/dirty_regions.h"

// The denoiser's passes: one that judges the noise, then filters.
enum { SMOOTHING_PASSES = 5 };

// How many pixels apart its taps lie; at most BAND_MARGIN.
static inline int pass_reach(int pass) {
    static const int reaches[SMOOTHING_PASSES] = {1, 1, 2, 5, 10};
    return reaches[pass];
}

typedef struct {
    Sightlines sightlines;
    bool was_kept;
} PanelRecord;

// Memory for drawing. A zeroed RenderBuffers is ready, and serves one picture at a time.
typedef struct {
    Band guides;
    Band signals[2]; // each pass reads one and writes the other
    DirtyRegions changes;
    ARRAY(PanelRecord) panels;
} RenderBuffers;

static inline const Band *signals_before(const RenderBuffers *canvas, int pass) {
    return &canvas->signals[pass % 2];
}

void renderer_draw(Cpu cpu, const FrameScene *stage, RenderBuffers *canvas, Image *image);

// Gives the same picture, but may keep parts of the last. The canvas and the image must be zeroed,
// or as the last call left them for a frame of the same film. Returns the rows that may have
// changed.
RowSpan renderer_redraw(Cpu cpu, const FrameScene *stage, RenderBuffers *canvas, Image *image);

void render_buffers_free(RenderBuffers *canvas);

// Phong mode draws a panel at a time. With a border of one pixel, it is a whole number of packets.
enum { PANEL_WIDTH = 62, PANEL_HEIGHT = 62 };

// `sightlines` may be NULL.
typedef void PanelKernel(const FrameScene *stage, Image *image, int left, int top,
                         Sightlines *sightlines);

// Traces a tile into the canvas if it is to be denoised, and otherwise into the image.
typedef void TileKernel(const FrameScene *stage, const RenderBuffers *canvas, Image *image,
                        int left, int top);

// One pass over one row.
typedef void SmoothKernel(const FrameScene *stage, const RenderBuffers *canvas, int pass, int y);

// refine_row traces more direct light where the first pass found it noisy. compose_row makes the
// picture from the smoothed signals, in the place of the raw one.
typedef void RowKernel(const FrameScene *stage, const RenderBuffers *canvas, int y);

// Makes a row of the image from that picture.
typedef void PrintKernel(const FrameScene *stage, const RenderBuffers *canvas, Image *image, int y);
