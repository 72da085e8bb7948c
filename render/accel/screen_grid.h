// Item buffer and light buffer: rays that all leave the camera, or all go toward one sun, cross a
// 2D grid. Each cell lists the instances that a ray through it could hit, front to back, so such a
// ray needs no BVH traversal.
#pragma once

#include "core/base/memory.h"
#include "render/accel/silhouette.h"

// A cell with more items than this falls back to the BVHs.
enum { MAX_ITEMS_PER_CELL = 512 };

// The cells that an instance covers, inclusive.
typedef struct {
    int32_t left, top, right, bottom;
    float near;          // lower bound on the hit distance
    uint32_t handle;     // with the flags below
    uint32_t silhouette; // 1-based index in its CellRects; 0 for none
} CellRect;

#define GRID_ITEM_BOX 0x80000000U
#define GRID_ITEM_GLASS 0x40000000U
#define GRID_ITEM_GENERIC 0x20000000U // always with GRID_ITEM_BOX
#define GRID_ITEM_HANDLE (GRID_ITEM_GENERIC - 1)

typedef struct {
    float near;
    uint32_t handle;
} GridItem;

// It wraps after `columns` and `rows` cells, which are powers of two, so one outlying body cannot
// make the cells large. A zeroed ScreenGrid is not built.
typedef struct {
    bool is_built;
    int32_t columns, rows;
    Indices starts; // offset of each cell's items, and then their end
    ARRAY(GridItem) items;
    // For a sun: a point's cell is its dot product with these, minus the corner, within the extent.
    Float3 across, down;
    float corner[2], extent[2];
    int cell_bits; // log2 of a cell's width in its silhouettes' units (the camera's are pixels)
    int overlap;   // a cell also covers this many pixels to its right and below it
} ScreenGrid;

typedef struct {
    ARRAY(CellRect) items;
    ARRAY(Silhouette) silhouettes;
    ARRAY(uint64_t) order, spare;
} CellRects;

// Upper bound on the items that they would make in a grid of that size.
size_t screen_grid_max_items(const ScreenGrid *grid, const CellRects *cell_rects);

// `columns` and `rows` must be set.
void screen_grid_build(ScreenGrid *grid, CellRects *cell_rects);

void screen_grid_free(ScreenGrid *grid);
void cell_rects_free(CellRects *cell_rects);
