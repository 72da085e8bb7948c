#include "render/accel/screen_grid.h"

// A footprint wider than the curtain covers each cell only once.
static Footprint within(const Curtain *curtain, Footprint footprint) {
    if (footprint.right - footprint.left >= curtain->columns ||
        footprint.bottom - footprint.top >= curtain->rows)
        footprint.silhouette = 0;
    if (footprint.right - footprint.left >= curtain->columns)
        footprint.right = footprint.left + curtain->columns - 1;
    if (footprint.bottom - footprint.top >= curtain->rows)
        footprint.bottom = footprint.top + curtain->rows - 1;
    return footprint;
}

size_t curtain_load(const Curtain *curtain, const Footprints *footprints) {
    size_t load = 0;
    for (size_t i = 0; i < footprints->items.count; i++) {
        Footprint cells = within(curtain, footprints->items.items[i]);
        load += (size_t)(cells.right - cells.left + 1) * (size_t)(cells.bottom - cells.top + 1);
    }
    return load;
}

// Bits that order as the number does.
static uint32_t sort_key(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

// A radix sort. Each of `order` is a key above an index.
static void sort_by_nearness(Footprints *footprints) {
    size_t count = footprints->items.count;
    uint64_t *from = ARRAY_RESERVE(footprints->order, count),
             *to = ARRAY_RESERVE(footprints->spare, count);
    for (size_t i = 0; i < count; i++)
        from[i] = (uint64_t)sort_key(footprints->items.items[i].near) << 32 | i;
    for (int shift = 32; shift < 64; shift += 8) {
        size_t places[257] = {0};
        for (size_t i = 0; i < count; i++)
            places[(from[i] >> shift & 255) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[places[from[i] >> shift & 255]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
}

static uint32_t *start_of(const Curtain *curtain, int32_t column, int32_t row) {
    return &curtain->starts.items[(row & (curtain->rows - 1)) * curtain->columns +
                                  (column & (curtain->columns - 1))];
}

// Both ends are included.
typedef struct {
    int32_t first, last;
} Columns;

static Columns columns_in(const Curtain *curtain, const Footprints *footprints,
                          const Footprint *covered, int32_t row) {
    if (!covered->silhouette)
        return (Columns){covered->left, covered->right};
    double cell = 1 << curtain->cell_bits, overhang = curtain->overhang;
    double left = covered->left * cell + overhang, right = covered->right * cell;
    silhouette_clip(&footprints->silhouettes.items[covered->silhouette - 1], row * cell,
                    (row + 1) * cell + overhang, &left, &right);
    return (Columns){(int32_t)scalar_min((left - overhang) / cell, covered->right + 1),
                     (int32_t)floor(scalar_max(right / cell, -1))};
}

void curtain_hang(Curtain *curtain, Footprints *footprints) {
    size_t cells = (size_t)curtain->columns * (size_t)curtain->rows;
    curtain->starts.count = 0;
    ARRAY_EXTEND(curtain->starts, cells + 1);
    for (size_t i = 0; i < footprints->items.count; i++) {
        Footprint covered = within(curtain, footprints->items.items[i]);
        for (int32_t row = covered.top; row <= covered.bottom; row++)
            for (Columns span = columns_in(curtain, footprints, &covered, row);
                 span.first <= span.last; span.first++)
                ++*start_of(curtain, span.first, row);
    }
    for (size_t cell = 1; cell <= cells; cell++)
        curtain->starts.items[cell] += curtain->starts.items[cell - 1];
    ARRAY_RESIZE(curtain->items, (size_t)curtain->starts.items[cells]);
    // Each cell is filled from its end, farthest first, which brings its start into place.
    sort_by_nearness(footprints);
    for (size_t i = footprints->items.count; i-- > 0;) {
        Footprint covered =
            within(curtain, footprints->items.items[(uint32_t)footprints->order.items[i]]);
        for (int32_t row = covered.top; row <= covered.bottom; row++)
            for (Columns span = columns_in(curtain, footprints, &covered, row);
                 span.first <= span.last; span.first++)
                curtain->items.items[--*start_of(curtain, span.first, row)] =
                    (CurtainItem){covered.near, covered.handle};
    }
    curtain->is_hung = true;
}

void curtain_free(Curtain *curtain) {
    free(curtain->starts.items);
    free(curtain->items.items);
    *curtain = (Curtain){0};
}

void footprints_free(Footprints *footprints) {
    free(footprints->items.items);
    free(footprints->silhouettes.items);
    free(footprints->order.items);
    free(footprints->spare.items);
    *footprints = (Footprints){0};
}
