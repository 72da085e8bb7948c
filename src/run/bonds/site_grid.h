// Bodies sorted into a uniform grid (a cell list), and the kernel that finds near pairs in it.
#pragma once

#include "core/base/cpu.h"
#include "core/base/memory.h"

// A site's tag holds its body's id, its kind, and whether it is a periodic image.
enum { SITE_KIND_SHIFT = 24, SITE_ID_MASK = (1 << SITE_KIND_SHIFT) - 1, MAX_SITE_KINDS = 128 };
#define SITE_IS_IMAGE (UINT32_C(1) << 31)

// The kernel may load so many floats beyond the last site.
enum { SITE_PADDING = 16 };

static inline uint32_t site_kind(uint32_t tag) {
    return tag >> SITE_KIND_SHIFT & (MAX_SITE_KINDS - 1);
}

// The cell at (x, y, z) has the index x + row * y + layer * z, so three cells along x are one run
// of sites. No cell is narrower than the longest cut-off.
typedef struct {
    const float *x, *y, *z;
    const uint32_t *tags;
    const uint32_t *starts; // each cell's first site; it goes on for layer + row + 2 more cells
    size_t row, layer;
    const float *limits; // squared cut-offs, by pair of kinds; negative if they never bond
    size_t kinds;
    float max_limit;
} SiteGrid;

typedef struct {
    uint32_t a, b; // indices of sites
} SitePair;

typedef ARRAY(SitePair) SitePairs;

// Appends, in an order that the grid alone decides, the pairs whose first site is in these cells.
// Two images make no pair, nor do two sites at one point. Returns the count with those last, and
// stops soon after that passes `budget`.
typedef size_t SitePairKernel(const SiteGrid *grid, PoolRange cells, size_t budget,
                              SitePairs *pairs);
DECLARE_KERNEL(SitePairKernel, site_grid_find_pairs);
