// Bins instances into a ScreenGrid by counting sort, front to back within each cell.
#include "render/accel/screen_grid.h"

// A rectangle wider than the grid covers each cell only once.
static CellRect clamp_to_grid(const ScreenGrid *grid, CellRect rect) {
    if (rect.right - rect.left >= grid->columns || rect.bottom - rect.top >= grid->rows)
        rect.silhouette = 0;
    if (rect.right - rect.left >= grid->columns)
        rect.right = rect.left + grid->columns - 1;
    if (rect.bottom - rect.top >= grid->rows)
        rect.bottom = rect.top + grid->rows - 1;
    return rect;
}

size_t screen_grid_max_items(const ScreenGrid *grid, const CellRects *cell_rects) {
    size_t count = 0;
    for (size_t i = 0; i < cell_rects->items.count; i++) {
        CellRect cells = clamp_to_grid(grid, cell_rects->items.items[i]);
        count += (size_t)(cells.right - cells.left + 1) * (size_t)(cells.bottom - cells.top + 1);
    }
    return count;
}

// Bits that sort as the float does.
static uint32_t sort_key(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

// Radix sort. Each element of `order` is a key above an index.
static void sort_by_depth(CellRects *cell_rects) {
    size_t count = cell_rects->items.count;
    uint64_t *from = ARRAY_RESERVE(cell_rects->order, count),
             *to = ARRAY_RESERVE(cell_rects->spare, count);
    for (size_t i = 0; i < count; i++)
        from[i] = (uint64_t)sort_key(cell_rects->items.items[i].near) << 32 | i;
    for (int shift = 32; shift < 64; shift += 8) {
        size_t offsets[257] = {0};
        for (size_t i = 0; i < count; i++)
            offsets[(from[i] >> shift & 255) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            offsets[digit] += offsets[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[offsets[from[i] >> shift & 255]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
}

static uint32_t *cell_start(const ScreenGrid *grid, int32_t column, int32_t row) {
    return &grid->starts
                .items[(row & (grid->rows - 1)) * grid->columns + (column & (grid->columns - 1))];
}

// Inclusive.
typedef struct {
    int32_t first, last;
} ColumnSpan;

static ColumnSpan columns_in(const ScreenGrid *grid, const CellRects *cell_rects,
                             const CellRect *covered, int32_t row) {
    if (!covered->silhouette)
        return (ColumnSpan){covered->left, covered->right};
    double cell = 1 << grid->cell_bits, overlap = grid->overlap;
    double left = covered->left * cell + overlap, right = covered->right * cell;
    silhouette_clip(&cell_rects->silhouettes.items[covered->silhouette - 1], row * cell,
                    (row + 1) * cell + overlap, &left, &right);
    return (ColumnSpan){(int32_t)scalar_min((left - overlap) / cell, covered->right + 1),
                        (int32_t)floor(scalar_max(right / cell, -1))};
}

// Depth order is scattered both in the list and on the grid.
static void prefetch_ahead(const ScreenGrid *grid, const CellRects *cell_rects, size_t rank) {
    enum { MIN_ITEMS = 1 << 15 };
    if (rank < 24 || cell_rects->items.count < MIN_ITEMS)
        return;
    const uint64_t *order = &cell_rects->order.items[rank];
    const CellRect *rects = cell_rects->items.items, *later = &rects[(uint32_t)order[-16]],
                   *soon = &rects[(uint32_t)order[-8]];
    prefetch(&rects[(uint32_t)order[-24]]);
    prefetch(cell_start(grid, later->left, later->top));
    prefetch(cell_start(grid, later->left, later->bottom));
    for (int corner = 0; corner < 4; corner++)
        prefetch(&grid->items.items[*cell_start(grid, corner & 1 ? soon->right : soon->left,
                                                corner & 2 ? soon->bottom : soon->top)]);
}

void screen_grid_build(ScreenGrid *grid, CellRects *cell_rects) {
    size_t cells = (size_t)grid->columns * (size_t)grid->rows;
    grid->starts.count = 0;
    ARRAY_EXTEND(grid->starts, cells + 1);
    for (size_t i = 0; i < cell_rects->items.count; i++) {
        CellRect covered = clamp_to_grid(grid, cell_rects->items.items[i]);
        for (int32_t row = covered.top; row <= covered.bottom; row++)
            for (ColumnSpan span = columns_in(grid, cell_rects, &covered, row);
                 span.first <= span.last; span.first++)
                ++*cell_start(grid, span.first, row);
    }
    for (size_t cell = 1; cell <= cells; cell++)
        grid->starts.items[cell] += grid->starts.items[cell - 1];
    ARRAY_RESIZE(grid->items, (size_t)grid->starts.items[cells]);
    // Each cell is filled from its end, back to front, which leaves its offset at its start.
    sort_by_depth(cell_rects);
    for (size_t i = cell_rects->items.count; i-- > 0;) {
        prefetch_ahead(grid, cell_rects, i);
        CellRect covered =
            clamp_to_grid(grid, cell_rects->items.items[(uint32_t)cell_rects->order.items[i]]);
        for (int32_t row = covered.top; row <= covered.bottom; row++)
            for (ColumnSpan span = columns_in(grid, cell_rects, &covered, row);
                 span.first <= span.last; span.first++)
                grid->items.items[--*cell_start(grid, span.first, row)] =
                    (GridItem){covered.near, covered.handle};
    }
    grid->is_built = true;
}

void screen_grid_free(ScreenGrid *grid) {
    free(grid->starts.items);
    free(grid->items.items);
    *grid = (ScreenGrid){0};
}

void cell_rects_free(CellRects *cell_rects) {
    free(cell_rects->items.items);
    free(cell_rects->silhouettes.items);
    free(cell_rects->order.items);
    free(cell_rects->spare.items);
    *cell_rects = (CellRects){0};
}
