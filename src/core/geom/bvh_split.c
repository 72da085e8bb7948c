// Binned SAH split: the best of a few planes along the longest axis, by the surface area heuristic
// (Wald, "On fast construction of SAH-based bounding volume hierarchies", 2007).
#include "core/geom/bvh_split.h"

#include <float.h>

enum {
    BINS = 12,
    // Deeper than this, ranges are simply halved, which keeps within BVH_MAX_DEPTH.
    MAX_SAH_DEPTH = BVH_MAX_DEPTH - 34,
};

typedef struct {
    int axis;
    float start, bins_per_unit;
} Binning;

typedef struct {
    BvhBounds box, centroids;
} SahBin;

static inline BvhBounds twice_centroid(BvhBounds box) {
    return (BvhBounds){box.min + box.max, box.min + box.max};
}

static inline float half_area(BvhBounds box) {
    BvhVector side = box.max - box.min;
    BvhVector faces = side * __builtin_shufflevector(side, side, 1, 2, 0, 0);
    return faces[0] + faces[1] + faces[2];
}

static inline float bin_position(const Aabb *box, Binning binning) {
    return (box->min[binning.axis] + box->max[binning.axis] - binning.start) *
           binning.bins_per_unit;
}

BvhRange bvh_range(const BvhItem *items, uint32_t first, uint32_t count, uint32_t depth) {
    BvhBounds centroids = BVH_BOUNDS_EMPTY;
    for (uint32_t i = first; i < first + count; i++)
        centroids = bvh_bounds_union(centroids, twice_centroid(bvh_bounds_load(&items[i].box)));
    return (BvhRange){centroids, first, count, depth, true};
}

// Fails if the items' centroids coincide.
static bool choose_binning(BvhBounds centroids, Binning *binning) {
    float longest = 1e-30f;
    bool found = false;
    for (int axis = 0; axis < 3; axis++) {
        float extent = centroids.max[axis] - centroids.min[axis];
        if (extent > longest) {
            longest = extent;
            *binning = (Binning){axis, centroids.min[axis], BINS / extent};
            found = true;
        }
    }
    return found;
}

// The first bin of the upper side. The end bins are never empty, so neither is a side.
static int cheapest_split(const SahBin *bins, const uint32_t *counts) {
    float upper_cost[BINS];
    BvhBounds side = BVH_BOUNDS_EMPTY;
    uint32_t side_count = 0;
    for (int bin = BINS - 1; bin > 0; bin--) {
        side = bvh_bounds_union(side, bins[bin].box);
        side_count += counts[bin];
        upper_cost[bin] = half_area(side) * (float)side_count;
    }
    int best = 1;
    float best_cost = FLT_MAX;
    side = BVH_BOUNDS_EMPTY;
    side_count = 0;
    for (int bin = 1; bin < BINS; bin++) {
        side = bvh_bounds_union(side, bins[bin - 1].box);
        side_count += counts[bin - 1];
        float cost = half_area(side) * (float)side_count + upper_cost[bin];
        best = cost < best_cost ? bin : best;
        best_cost = cost < best_cost ? cost : best_cost;
    }
    return best;
}

// Returns how many items went to the lower side.
static uint32_t partition(BvhItem *items, uint32_t count, Binning binning, int split) {
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) { // always swapping avoids an unpredictable branch
        bool is_lower = bin_position(&items[i].box, binning) < (float)split;
        BvhItem item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += is_lower;
    }
    return lower;
}

uint16_t bvh_split(BvhItem *items, const BvhRange *range, BvhRange sides[2]) {
    uint32_t first = range->first, count = range->count, depth = range->depth + 1;
    Binning binning = {0};
    if (range->depth >= MAX_SAH_DEPTH || !choose_binning(range->centroids, &binning)) {
        sides[0] = bvh_range(items, first, count / 2, depth);
        sides[1] = bvh_range(items, first + count / 2, count - count / 2, depth);
        return 0;
    }
    if (count == 2) { // the bins would give the same
        if (bin_position(&items[first].box, binning) >= 1) {
            BvhItem upper = items[first];
            items[first] = items[first + 1];
            items[first + 1] = upper;
        }
        sides[0] = bvh_range(items, first, 1, depth);
        sides[1] = bvh_range(items, first + 1, 1, depth);
        return (uint16_t)binning.axis;
    }
    SahBin bins[BINS];
    uint32_t counts[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = (SahBin){BVH_BOUNDS_EMPTY, BVH_BOUNDS_EMPTY};
    for (const BvhItem *item = items + first; item < items + first + count; item++) {
        int bin = (int)bin_position(&item->box, binning);
        bin = bin < BINS ? bin : BINS - 1;
        BvhBounds box = bvh_bounds_load(&item->box);
        bins[bin].box = bvh_bounds_union(bins[bin].box, box);
        bins[bin].centroids = bvh_bounds_union(bins[bin].centroids, twice_centroid(box));
        counts[bin]++;
    }
    int split = cheapest_split(bins, counts);
    uint32_t lower = partition(items + first, count, binning, split);
    sides[0] = (BvhRange){BVH_BOUNDS_EMPTY, first, lower, depth, true};
    sides[1] = (BvhRange){BVH_BOUNDS_EMPTY, first + lower, count - lower, depth, true};
    for (int bin = 0; bin < BINS; bin++)
        sides[bin >= split].centroids =
            bvh_bounds_union(sides[bin >= split].centroids, bins[bin].centroids);
    return (uint16_t)binning.axis;
}
