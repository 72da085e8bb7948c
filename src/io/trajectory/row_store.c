#include "io/trajectory/row_store.h"

#include "core/base/file_read.h"

enum { MAX_HELD_NUMBERS = 1 << 16 };

static bool spill(RowStore *store, Error *error) {
    size_t size = store->held.count * sizeof(double);
    store->held.count = 0;
    return (store->scratch.stream || output_file_open_scratch(&store->scratch, error)) &&
           output_file_write(&store->scratch, store->held.items, size, error);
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
    size_t row_bytes = store->width * sizeof *rows, size = count * row_bytes;
    if (size && !store->scratch.stream)
        memcpy(rows, store->held.items + first * store->width, size);
    return !store->scratch.stream ||
           descriptor_read_at(fileno(store->scratch.stream), first * row_bytes, rows, size,
                              error) ||
           FAIL_WITHIN(error, "%s: ", store->scratch.name);
}

void row_store_free(RowStore *store) {
    free(store->held.items);
    output_file_discard(&store->scratch);
    *store = (RowStore){0};
}
