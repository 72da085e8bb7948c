// The renderer's entry point: from a FrameScene to pixels, with the CPU's fastest kernels.
#pragma once

#include "core/model/image.h"
#include "render/film/render_buffers.h"
#include "render/reuse/reprojection.h"

void renderer_draw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image);

// Gives the same image, but may reuse tiles of the last one. `buffers` and `image` must be zeroed,
// or as the last call left them for a frame of the same movie. Returns the rows that may have
// changed.
RowSpan renderer_redraw(Cpu cpu, FrameScene *frame_scene, RenderBuffers *buffers, Image *image);

// For denoised path mode. `frame` is the one that the scene was built from.
void renderer_draw_anchor(Cpu cpu, FrameScene *frame_scene, const Frame *frame,
                          RenderBuffers *buffers, Anchor *anchor);

// Draws a frame that lies between two anchors, tracing only what they cannot give. `image` and the
// result are as for renderer_redraw.
RowSpan renderer_interpolate(Cpu cpu, FrameScene *frame_scene, const Frame *frame, AnchorPair pair,
                             RenderBuffers *buffers, Image *image);

void render_buffers_free(RenderBuffers *buffers);
