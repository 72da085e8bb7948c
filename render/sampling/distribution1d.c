// Builds the quantized inverse CDF of a discrete distribution.
#include "render/sampling/distribution1d.h"

enum { MIN_ENTRIES = 1 << 10, MAX_ENTRIES = 1 << 20, ENTRIES_PER_ITEM = 16 };

void distribution1d_build(Distribution1D *distribution) {
    double total = 0, cumulative = 0;
    size_t nonzero = 0, count = MIN_ENTRIES;
    for (size_t i = 0; i < distribution->pmf.count; i++) {
        total += distribution->pmf.items[i];
        nonzero += distribution->pmf.items[i] > 0;
    }
    while (count < ENTRIES_PER_ITEM * nonzero && count < MAX_ENTRIES)
        count *= 2;
    distribution->inverse_cdf.count = 0;
    for (uint32_t i = 0; i < distribution->pmf.count && nonzero; i++) {
        cumulative += distribution->pmf.items[i];
        size_t before = distribution->inverse_cdf.count;
        while ((double)distribution->inverse_cdf.count + 0.5 < cumulative / total * (double)count)
            ARRAY_PUSH(distribution->inverse_cdf, i);
        distribution->pmf.items[i] =
            (float)(distribution->inverse_cdf.count - before) / (float)count;
    }
}

void distribution1d_free(Distribution1D *distribution) {
    free(distribution->inverse_cdf.items);
    free(distribution->pmf.items);
    *distribution = (Distribution1D){0};
}
