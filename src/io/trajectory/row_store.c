// A row buffer that overflows to a scratch file.
#include "io/trajectory/row_store.h"

#include "core/base/file_read.h"

#include <math.h>

enum { MAX_BUFFERED_NUMBERS = 1 << 16 };

static bool flush_to_scratch(RowStore *store, Error *error) {
    size_t size = store->buffer.count * sizeof(double);
    store->buffer.count = 0;
    return (store->scratch.stream || output_file_open_scratch(&store->scratch, error)) &&
           output_file_write(&store->scratch, store->buffer.items, size, error);
}

void row_store_set_width(RowStore *store, size_t width) {
    RowSegment last =
        store->segments.count ? store->segments.items[store->segments.count - 1] : (RowSegment){0};
    ARRAY_PUSH(store->segments,
               (RowSegment){store->rows, last.offset + (store->rows - last.first_row) * last.width,
                            width});
    store->width = width;
}

void row_store_set_source(RowStore *store, RowSource source) {
    store->source = source;
    store->source_rows = UINT64_MAX;
    store->buffer.count = 0;
    output_file_discard(&store->scratch);
}

void row_store_end_source(RowStore *store) {
    if (store->source_rows != UINT64_MAX)
        return;
    store->source_rows = store->rows;
    ARRAY_PUSH(store->segments, (RowSegment){store->rows, 0, store->width});
}

void rows_widen(double *rows, size_t count, size_t from_width, size_t to_width) {
    for (size_t row = count; from_width < to_width && row-- > 0;) {
        memmove(rows + row * to_width, rows + row * from_width, from_width * sizeof *rows);
        for (size_t i = from_width; i < to_width; i++)
            rows[row * to_width + i] = NAN;
    }
}

bool row_store_add_rows(RowStore *store, const double *rows, size_t count, Error *error) {
    store->rows += count;
    if (store->rows <= store->source_rows)
        return true;
    size_t start = store->buffer.count, end = start + count * store->width;
    ARRAY_RESIZE(store->buffer, end);
    memcpy(store->buffer.items + start, rows, (end - start) * sizeof *rows);
    return end < MAX_BUFFERED_NUMBERS || flush_to_scratch(store, error);
}

bool row_store_add(RowStore *store, const double *row, Error *error) {
    return row_store_add_rows(store, row, 1, error);
}

bool row_store_finish(RowStore *store, Error *error) {
    return !store->scratch.stream ||
           (flush_to_scratch(store, error) && output_file_sync(&store->scratch, error));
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
    if (first < store->source_rows) {
        if (!store->source.read(store->source.context, first, count, rows, error))
            return FAIL_PREFIXED(error, "the trajectory has changed since it was opened: ");
    } else if (!store->scratch.stream) {
        memcpy(rows, store->buffer.items + offset, size);
    } else if (!file_read_at(fileno(store->scratch.stream), offset * sizeof *rows, rows, size,
                             error)) {
        return FAIL_PREFIXED(error, "%s: ", store->scratch.name);
    }
    rows_widen(rows, count, segment->width, store->width);
    return true;
}

void row_store_free(RowStore *store) {
    if (store->source.context)
        store->source.free(store->source.context);
    free(store->buffer.items);
    free(store->segments.items);
    output_file_discard(&store->scratch);
    *store = (RowStore){0};
}
