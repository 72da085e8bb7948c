#include "core/geom/bvh_morton.h"

enum { AXIS_BITS = 10, DIGITS = 1 << AXIS_BITS, ITEMS_PER_TASK = 1 << 14 };

typedef struct {
    const BvhItem *items;
    BvhVector corner; // of twice the centroids
    float cells_per_unit;
    uint64_t *keys; // a code above an item's index
    BvhItem *sorted;
    uint32_t *codes;
} MortonSort;

// Puts two zeros after each of ten bits.
static uint32_t spread_bits(uint32_t bits) {
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

// Bit number n is of axis n % 3.
static void make_keys(void *context, PoolRange items) {
    const MortonSort *sort = context;
    for (size_t i = items.first; i < items.end; i++) {
        BvhBounds box = bvh_bounds_load(&sort->items[i].box);
        BvhVector cell = (box.min + box.max - sort->corner) * sort->cells_per_unit;
        uint32_t code = spread_bits((uint32_t)cell[0]) | spread_bits((uint32_t)cell[1]) << 1 |
                        spread_bits((uint32_t)cell[2]) << 2;
        sort->keys[i] = (uint64_t)code << 32 | i;
    }
}

// Returns the sorted keys, and releases the others.
static uint64_t *radix_sort(uint64_t *keys, size_t count) {
    uint32_t offsets[3][DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        UNROLLED for (int pass = 0; pass < 3; pass++)
            offsets[pass][(keys[i] >> (32 + AXIS_BITS * pass)) % DIGITS + 1]++;
    uint64_t *spare = memory_new(count, sizeof *spare);
    for (int pass = 0; pass < 3; pass++) {
        for (size_t digit = 1; digit < DIGITS; digit++)
            offsets[pass][digit] += offsets[pass][digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[offsets[pass][(keys[i] >> (32 + AXIS_BITS * pass)) % DIGITS]++] = keys[i];
        uint64_t *sorted = spare;
        spare = keys;
        keys = sorted;
    }
    free(spare);
    return keys;
}

static void gather(void *context, PoolRange items) {
    enum { PREFETCH_DISTANCE = 24 };
    const MortonSort *sort = context;
    for (size_t i = items.first; i < items.end; i++) {
        if (i + PREFETCH_DISTANCE < items.end)
            prefetch(&sort->items[(uint32_t)sort->keys[i + PREFETCH_DISTANCE]]);
        sort->sorted[i] = sort->items[(uint32_t)sort->keys[i]];
        sort->codes[i] = (uint32_t)(sort->keys[i] >> 32);
    }
}

uint32_t *bvh_morton_sort(Bvh *bvh, Pool *pool) {
    size_t count = bvh->items.count;
    BvhBounds centroids = bvh_range(bvh->items.items, 0, (uint32_t)count, 0).centroids;
    BvhVector sides = centroids.max - centroids.min;
    MortonSort sort = {bvh->items.items, centroids.min,
                       (DIGITS - 1) / fmaxf(fmaxf(sides[0], sides[1]), fmaxf(sides[2], 1e-30f)),
                       memory_new(count, sizeof(uint64_t))};
    pool_run_ranges(pool, count, ITEMS_PER_TASK, make_keys, &sort);
    sort.keys = radix_sort(sort.keys, count);
    sort.sorted = memory_new(count, sizeof *sort.sorted);
    sort.codes = memory_new(count, sizeof *sort.codes);
    pool_run_ranges(pool, count, ITEMS_PER_TASK, gather, &sort);
    free(sort.keys);
    free(bvh->items.items);
    bvh->items.items = sort.sorted;
    bvh->items.capacity = count;
    return sort.codes;
}

uint16_t bvh_morton_split(const uint32_t *codes, const BvhRange *range, BvhRange sides[2]) {
    const uint32_t *first = codes + range->first, *last_lower = first;
    int bit = 31 - __builtin_clz(first[0] ^ first[range->count - 1]);
    for (uint32_t left = range->count; left > 1; left -= left / 2)
        last_lower += last_lower[left / 2] >> bit & 1 ? 0 : left / 2;
    uint32_t lower = (uint32_t)(last_lower - first) + 1;
    sides[0] = (BvhRange){.first = range->first, lower, range->depth + 1};
    sides[1] = (BvhRange){.first = range->first + lower, range->count - lower, range->depth + 1};
    return (uint16_t)(bit % 3);
}
