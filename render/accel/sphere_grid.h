// Uniform grid over a crowd of small spheres. An incoherent ray walks its cells front to back, and
// tests a cell's spheres at once from four bytes each, so a crowd's grid stays in the cache.
#pragma once

#include "core/geom/bvh.h"

// A ray tests this many entries at a time.
enum { GRID_BATCH = 16 };

// An empty cell's clearance is how many layers of empty cells surround it.
enum { CLEARANCE_BITS = 3, MAX_CLEARANCE = (1 << CLEARANCE_BITS) - 1 };

// Of an entry, whose centre may lie as far outside its cell as the largest radius.
#define GRID_UNITS_PER_CELL 115.0f

// An entry is a bounding sphere: from the top, signed bytes for x, y and z from the cell's centre,
// and then for the radius. The lower bytes need not be masked off, as the radius allows for them.
// A zeroed SphereGrid is empty, and building again reuses its memory.
typedef struct {
    bool is_built;
    float corner[3], inverse_cell; // m, and cells per metre
    int32_t sides[3];              // in cells, with an empty border of one
    float max_error;               // of a ray's origin, that the entries allow for, m
    // By cell, and then for their end: the first entry, above the bits of the clearance.
    Indices starts;
    Indices entries, ids; // the ids are the BVH's items'
    Bytes scratch;
} SphereGrid;

// The radius of the sphere whose path an item bounds, or less, m.
typedef float SphereRadius(const void *context, uint32_t id);

// Builds the grid only where the items are many and evenly spread. Then `rest` gets those that are
// too large for it or too far out. `radius_of` may be NULL if no sphere moves.
void sphere_grid_build(SphereGrid *grid, const Bvh *bvh, SphereRadius *radius_of,
                       const void *context, Bvh *rest);

void sphere_grid_free(SphereGrid *grid);
