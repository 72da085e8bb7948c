// Rays that all leave the camera, or all go toward one sun, cross a flat grid. Each of its cells
// lists the bodies that a ray through it could hit, nearest first, so such a ray needs no tree.
#pragma once

#include "core/base/memory.h"
#include "render/accel/silhouette.h"

// A cell with more bodies than this is left to the trees.
enum { MAX_IN_A_CELL = 512 };

// The cells that a body covers, both ends included.
typedef struct {
    int32_t left, top, right, bottom;
    float near;          // no ray meets it sooner
    uint32_t handle;     // with the flags below
    uint32_t silhouette; // counts from 1 in its Footprints; 0 for none
} Footprint;

#define CURTAIN_BOX 0x80000000U
#define CURTAIN_GLASS 0x40000000U
#define CURTAIN_SUNDRY 0x20000000U // which has CURTAIN_BOX too
#define CURTAIN_HANDLE (CURTAIN_SUNDRY - 1)

typedef struct {
    float near;
    uint32_t handle;
} CurtainItem;

// It repeats after `columns` and `rows` cells, which are powers of two, so one stray body cannot
// make the cells large. A zeroed Curtain is not hung.
typedef struct {
    bool is_hung;
    int32_t columns, rows;
    Indices starts; // of each cell's items, and then their end
    ARRAY(CurtainItem) items;
    // For a sun: a point's cell is its dot product with these, less the corner, within the extent.
    Float3 across, down;
    float corner[2], extent[2];
    int cell_bits; // a cell is 2 to this power of its silhouettes' units wide; the camera's are
                   // pixels
    int overhang;  // a cell also serves so many pixels to its right and below it
} Curtain;

typedef struct {
    ARRAY(Footprint) items;
    ARRAY(Silhouette) silhouettes;
    ARRAY(uint64_t) order, spare;
} Footprints;

// The most items that they could make in a curtain of that size.
size_t curtain_load(const Curtain *curtain, const Footprints *footprints);

// `columns` and `rows` must be set.
void curtain_hang(Curtain *curtain, Footprints *footprints);

void curtain_free(Curtain *curtain);
void footprints_free(Footprints *footprints);
