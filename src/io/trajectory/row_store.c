#include "io/trajectory/row_store.h"

#include "core/base/file_read.h"

#include <math.h>

enum { MAX_HELD_NUMBERS = 1 << 16 };

static bool spill(RowStore *store, Error *error) {
    size_t size = store->held.count * sizeof(double);
    store->held.count = 0;
    return (store->scratch.stream || output_file_open_scratch(&store->scratch, error)) &&
           output_file_write(&store->scratch, store->held.items, size, error);
}

void row_store_set_width(RowStore *store, size_t width) {
    RowSegment last =
        store->segments.count ? store->segments.items[store->segments.count - 1] : (RowSegment){0};
    ARRAY_PUSH(store->segments,
               (RowSegment){store->rows, last.offset + (store->rows - last.first_row) * last.width,
                            width});
    store->width = width;
}

void rows_widen(double *rows, size_t count, size_t from_width, size_t to_width) {
    for (size_t row = count; from_width < to_width && row-- > 0;) {
        memmove(rows + row * to_width, rows + row * from_width, from_width * sizeof *rows);
        for (size_t i = from_width; i < to_width; i++)
            rows[row * to_width + i] = NAN;
    }
}

bool row_store_add(RowStore *store, const double *row, Error *error) {
    size_t end = store->held.count + store->width;
    ARRAY_RESIZE(store->held, end);
    memcpy(store->held.items + end - store->width, row, store->width * sizeof *row);
    store->rows++;
    return end < MAX_HELD_NUMBERS || spill(store, error);
}

bool row_store_seal(RowStore *store, Error *error) {
    return !store->scratch.stream ||
           (spill(store, error) && output_file_sync(&store->scratch, error));
}

bool row_store_read(const RowStore *store, uint64_t first, size_t count, double *rows,
                    Error *error) {
    if (!count)
        return true;
    const RowSegment *segment = &store->segments.items[store->segments.count - 1];
    while (segment->first_row > first)
        segment--;
    uint64_t offset = segment->offset + (first - segment->first_row) * segment->width;
    size_t size = count * segment->width * sizeof *rows;
    if (!store->scratch.stream)
        memcpy(rows, store->held.items + offset, size);
    else if (!descriptor_read_at(fileno(store->scratch.stream), offset * sizeof *rows, rows, size,
                                 error))
        return FAIL_WITHIN(error, "%s: ", store->scratch.name);
    rows_widen(rows, count, segment->width, store->width);
    return true;
}

void row_store_free(RowStore *store) {
    free(store->held.items);
    free(store->segments.items);
    output_file_discard(&store->scratch);
    *store = (RowStore){0};
}
