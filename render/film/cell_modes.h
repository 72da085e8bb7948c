// How each cell of 4 x 4 pixels is made, in a frame that reuses its anchors; see render/reuse.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

enum { CELL_SIDE = 4 };

// In order of cost.
typedef enum {
    CELL_COPY,    // its colours are interpolated from the anchors
    CELL_RELIGHT, // camera and shadow rays are traced, and the anchors give the rest where they can
    CELL_TRACE,   // it takes nothing from them
} CellMode;

// A zeroed CellModes stands for CELL_TRACE everywhere.
typedef struct {
    const uint8_t *modes; // by row, with CELL_COPY in the padding
    size_t pitch;         // covers whole tiles
} CellModes;

static inline CellMode cell_mode_at(CellModes cells, int x, int y) {
    return cells.modes ? cells.modes[(size_t)(y / CELL_SIDE) * cells.pitch + (size_t)x / CELL_SIDE]
                       : CELL_TRACE;
}

// Whether any of `count` pixels along a row is drawn. `x` is at the start of a cell.
static inline bool cells_are_drawn(CellModes cells, int x, int y, int count) {
    if (!cells.modes)
        return true;
    const uint8_t *modes =
        cells.modes + (size_t)(y / CELL_SIDE) * cells.pitch + (size_t)x / CELL_SIDE;
    uint8_t any = CELL_COPY;
    for (int cell = 0; cell < (count + CELL_SIDE - 1) / CELL_SIDE; cell++)
        any |= modes[cell];
    return any != CELL_COPY;
}
