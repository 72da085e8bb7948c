// Built top down. Each split is the best of a few planes along the longest axis, by the surface
// area heuristic (Wald, "On fast construction of SAH-based bounding volume hierarchies", 2007).
#include "geom/bvh.h"

#include <float.h>

enum {
    BINS = 12,
    // Deeper than this, ranges are simply halved, which keeps within BVH_MOST_DEPTH.
    HEURISTIC_DEPTH = BVH_MOST_DEPTH - 34,
};

static const Aabb NOTHING = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

typedef struct {
    uint32_t node, first, count, depth;
} Range;

typedef struct {
    int axis;
    float start, bins_per_unit;
} Binning;

Aabb aabb_from_region(Region region) {
    Aabb box;
    for (int axis = 0; axis < 3; axis++) {
        // The limit keeps areas finite, whatever a runaway body does.
        double low = scalar_clamp(vec3_at(region.min, axis), -1e14, 1e14);
        double high = scalar_clamp(vec3_at(region.max, axis), -1e14, 1e14);
        box.min[axis] = (float)(low - fabs(low) * FLT_EPSILON);
        box.max[axis] = (float)(high + fabs(high) * FLT_EPSILON);
    }
    return box;
}

static float twice_centre(const Aabb *box, int axis) { return box->min[axis] + box->max[axis]; }

static int bin_of(const BvhItem *item, Binning binning) {
    int bin =
        (int)((twice_centre(&item->box, binning.axis) - binning.start) * binning.bins_per_unit);
    return bin < BINS ? bin : BINS - 1;
}

// Fails if the items' centres coincide.
static bool choose_binning(const BvhItem *items, uint32_t count, Binning *binning) {
    Aabb centres = NOTHING;
    for (uint32_t i = 0; i < count; i++) {
        const Aabb *box = &items[i].box;
        float x = twice_centre(box, 0), y = twice_centre(box, 1), z = twice_centre(box, 2);
        centres = aabb_union(centres, (Aabb){{x, y, z}, {x, y, z}});
    }
    float longest = 1e-30f;
    bool found = false;
    for (int axis = 0; axis < 3; axis++) {
        float extent = centres.max[axis] - centres.min[axis];
        if (extent > longest) {
            longest = extent;
            *binning = (Binning){axis, centres.min[axis], BINS / extent};
            found = true;
        }
    }
    return found;
}

// The first bin of the upper side. The end bins are never empty, so neither is a side.
static int cheapest_split(const BvhItem *items, uint32_t count, Binning binning) {
    Aabb boxes[BINS];
    uint32_t counts[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        boxes[bin] = NOTHING;
    for (uint32_t i = 0; i < count; i++) {
        int bin = bin_of(&items[i], binning);
        boxes[bin] = aabb_union(boxes[bin], items[i].box);
        counts[bin]++;
    }
    float upper_cost[BINS];
    Aabb side = NOTHING;
    uint32_t side_count = 0;
    for (int bin = BINS - 1; bin > 0; bin--) {
        side = aabb_union(side, boxes[bin]);
        side_count += counts[bin];
        upper_cost[bin] = aabb_half_area(side) * (float)side_count;
    }
    int best = 1;
    float best_cost = FLT_MAX;
    side = NOTHING;
    side_count = 0;
    for (int bin = 1; bin < BINS; bin++) {
        side = aabb_union(side, boxes[bin - 1]);
        side_count += counts[bin - 1];
        float cost = aabb_half_area(side) * (float)side_count + upper_cost[bin];
        if (cost < best_cost) {
            best_cost = cost;
            best = bin;
        }
    }
    return best;
}

// Returns how many items went to the lower side.
static uint32_t partition(BvhItem *items, uint32_t count, Binning binning, int split) {
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) { // always swapping avoids a branch that is a coin toss
        BvhItem item = items[i];
        items[i] = items[lower];
        items[lower] = item;
        lower += bin_of(&item, binning) < split;
    }
    return lower;
}

// Children come after their parents, so one backward pass fits every box.
static void fit_boxes(Bvh *bvh) {
    for (size_t index = bvh->nodes.count; index-- > 0;) {
        BvhNode *node = &bvh->nodes.items[index];
        node->box = NOTHING;
        for (uint32_t i = 0; i < node->count; i++)
            node->box = aabb_union(node->box, bvh->items.items[node->first + i].box);
        for (uint32_t child = 0; child < 2 && !node->count; child++)
            node->box = aabb_union(node->box, bvh->nodes.items[node->first + child].box);
    }
}

void bvh_build(Bvh *bvh, unsigned leaf_items) {
    bvh->nodes.count = 0;
    if (bvh->items.count == 0)
        return;
    ARRAY_RESERVE(bvh->nodes, 2 * bvh->items.count);
    bvh->nodes.count = 1;
    Range pending[BVH_MOST_DEPTH] = {{.count = (uint32_t)bvh->items.count}};
    for (int top = 1; top > 0;) {
        Range range = pending[--top];
        BvhNode *node = &bvh->nodes.items[range.node];
        if (range.count <= leaf_items) {
            *node = (BvhNode){.first = range.first, .count = (uint16_t)range.count};
            continue;
        }
        BvhItem *items = bvh->items.items + range.first;
        Binning binning = {0};
        uint32_t lower = range.count / 2;
        if (range.depth < HEURISTIC_DEPTH && choose_binning(items, range.count, &binning))
            lower =
                partition(items, range.count, binning, cheapest_split(items, range.count, binning));
        uint32_t child = (uint32_t)bvh->nodes.count;
        bvh->nodes.count += 2;
        *node = (BvhNode){.first = child, .axis = (uint16_t)binning.axis};
        pending[top++] =
            (Range){child + 1, range.first + lower, range.count - lower, range.depth + 1};
        pending[top++] = (Range){child, range.first, lower, range.depth + 1};
    }
    fit_boxes(bvh);
}

void bvh_query(const Bvh *bvh, const Aabb *box, Indices *ids) {
    ids->count = 0;
    uint32_t pending[BVH_MOST_DEPTH];
    pending[0] = 0;
    for (int top = bvh->nodes.count > 0; top > 0;) {
        const BvhNode *node = &bvh->nodes.items[pending[--top]];
        if (!aabb_overlap(&node->box, box))
            continue;
        if (!node->count) {
            pending[top++] = node->first + 1;
            pending[top++] = node->first;
        }
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            if (aabb_overlap(&bvh->items.items[i].box, box))
                ARRAY_PUSH(*ids, bvh->items.items[i].id);
    }
}

void bvh_free(Bvh *bvh) {
    free(bvh->items.items);
    free(bvh->nodes.items);
    *bvh = (Bvh){0};
}
