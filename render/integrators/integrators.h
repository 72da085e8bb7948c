// The integrators' tile kernels: Whitted-style Phong, and the path tracer.
#pragma once

#include "core/model/image.h"
#include "render/film/render_buffers.h"

enum { PATH_TILE_WIDTH = 32, PATH_TILE_HEIGHT = 16 };

// With a border of one pixel, a Phong tile is a whole number of packets.
enum { PHONG_TILE_WIDTH = 62, PHONG_TILE_HEIGHT = 62 };

// `tile_bounds` may be NULL.
typedef void PhongTileKernel(const FrameScene *frame_scene, Image *image, int left, int top,
                             TileRayBounds *tile_bounds);

// Traces a tile into `buffers` if it is to be denoised, and otherwise into the image.
typedef void PathTileKernel(const FrameScene *frame_scene, const RenderBuffers *buffers,
                            Image *image, int left, int top);
