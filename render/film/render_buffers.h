// Buffers that the integrators and the denoiser write, kept from frame to frame.
#pragma once

#include "render/film/cell_modes.h"
#include "render/film/row_buffer.h"
#include "render/scene/blending.h"
#include "render/scene/dirty_regions.h"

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
    struct Pilot *pilot; // only indoors
    // While a frame is interpolated: what is left to draw, and where the rest of its light is.
    CellModes cells;
    struct Reprojection *reprojection;
    // If the last image is a plain copy of an anchor: which, and its serial then.
    const struct Anchor *copied_anchor;
    uint64_t copied_serial;
    const struct Anchor *anchor; // while one is drawn: it gets the pixels, and the image does not
} RenderBuffers;

static inline size_t guide_plane_count(const FrameScene *frame_scene) {
    return has_lit_layers(frame_scene) ? LAYERED_GUIDE_PLANES : GUIDE_PLANES;
}

static inline size_t signal_plane_count(const FrameScene *frame_scene) {
    return PLANES_PER_SIGNAL * (has_lit_layers(frame_scene) ? (size_t)LAYERED_SIGNALS : SIGNALS);
}

static inline const RowBuffer *pass_input(const RenderBuffers *buffers, int pass) {
    return &buffers->signals[pass % 2];
}
