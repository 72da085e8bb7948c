// The renderer's entry point: from a FrameScene to pixels, with the CPU's fastest kernels.
#pragma once

#include "core/model/image.h"
#include "render/film/render_buffers.h"

void renderer_draw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image);

// Gives the same image, but may reuse tiles of the last one. `buffers` and `image` must be zeroed,
// or as the last call left them for a frame of the same movie. Returns the rows that may have
// changed.
RowSpan renderer_redraw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image);

void render_buffers_free(RenderBuffers *buffers);
