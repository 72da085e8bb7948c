// A triangle of an imported surface, in a frame that is shown. Its vertices are bodies, and are not
// drawn themselves.
#pragma once

#include "core/model/frame.h"

typedef struct SurfaceFace {
    uint32_t at[3]; // ids of bodies that are in the frame
    // Where render.color_by puts each corner on its colour bar, whose ends are 0 and 1. NaN where
    // the corner has only its body's colour.
    float levels[3];
} SurfaceFace;

// Sets the bytes, by id, of the frame's vertices.
static inline void frame_mark_vertices(const Frame *frame, uint8_t *marks, uint8_t value) {
    for (size_t i = 0; i < frame->faces.count; i++)
        for (int k = 0; k < 3; k++)
            marks[frame->faces.items[i].at[k]] = value;
}
