// Silhouette and crease outlines, from edges in a supersampled G-buffer.
#pragma once

#include "core/model/image.h"
#include "render/post/gbuffer.h"

// Between a sample and the next one to its right, or below it.
typedef struct {
    int16_t column, row; // from the corner of the G-buffer's tile
    bool is_below;
    float strength; // above 0, and up to 1
} OutlineEdge;

typedef ARRAY(OutlineEdge) OutlineEdges;

// Appends the edges: where neighbours show different bodies, a crease, or a depth discontinuity.
// They fade in between a body's radius of `min_radius` pixels and twice that.
typedef void OutlineEdgeKernel(const FrameScene *frame_scene, const GBuffer *gbuffer,
                               float min_radius, OutlineEdges *edges);

void outlines_draw(Cpu cpu, const FrameScene *frame_scene, Image *image);
