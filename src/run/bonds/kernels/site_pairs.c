// Tests each site against the half of its 27 surrounding cells that lies after it.
#include "core/math/real.h"
#include "run/bonds/site_grid.h"

_Static_assert((int)LANES <= (int)SITE_PADDING, "a load must stay within the padding");

typedef struct {
    Real x, y, z, max_limit;
    const float *limits; // by the other's kind
    uint32_t index, tag;
} Probe;

static inline size_t test_run(const SiteGrid *grid, const Probe *probe, uint32_t first,
                              uint32_t end, SitePairs *pairs) {
    size_t count = 0;
    for (; first < end; first += LANES) {
        Real dx = real_load_unaligned(grid->x + first) - probe->x,
             dy = real_load_unaligned(grid->y + first) - probe->y,
             dz = real_load_unaligned(grid->z + first) - probe->z;
        Real squares = dx * dx + dy * dy + dz * dz;
        unsigned hits =
            mask_bits(real_less_equal(squares, probe->max_limit) & mask_below((int)(end - first)));
        for (; hits; hits &= hits - 1) {
            uint32_t lane = (uint32_t)__builtin_ctz(hits), tag = grid->tags[first + lane];
            float square = squares[lane];
            bool is_near =
                (square <= probe->limits[site_kind(tag)]) & !(tag & probe->tag & SITE_IS_IMAGE);
            pairs->items[pairs->count] = (SitePair){probe->index, first + lane};
            pairs->count += is_near & (square > 0);
            count += is_near;
        }
    }
    return count;
}

size_t KERNEL_VARIANT(site_grid_find_pairs)(const SiteGrid *grid, PoolRange cells, size_t budget,
                                            SitePairs *pairs) {
    const size_t offsets[] = {grid->row, grid->layer - grid->row, grid->layer,
                              grid->layer + grid->row};
    SitePairs found = *pairs;
    size_t count = 0;
    for (size_t cell = cells.first; cell < cells.end; cell++) {
        const uint32_t *starts = grid->starts + cell;
        size_t candidates = starts[2] - starts[0];
        UNROLLED for (int k = 0; k < 4; k++) candidates +=
            starts[offsets[k] + 2] - starts[offsets[k] - 1];
        for (uint32_t i = starts[0]; i < starts[1] && count <= budget; i++) {
            ARRAY_RESERVE(found, found.count + candidates);
            Probe probe = {real_splat(grid->x[i]),
                           real_splat(grid->y[i]),
                           real_splat(grid->z[i]),
                           real_splat(grid->max_limit),
                           grid->limits + site_kind(grid->tags[i]) * grid->kinds,
                           i,
                           grid->tags[i]};
            count += test_run(grid, &probe, i + 1, starts[2], &found);
            UNROLLED for (int k = 0; k < 4; k++) count +=
                test_run(grid, &probe, starts[offsets[k] - 1], starts[offsets[k] + 2], &found);
        }
    }
    *pairs = found;
    return count;
}
