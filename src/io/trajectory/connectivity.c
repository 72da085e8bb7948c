#include "io/trajectory/connectivity.h"

#include "core/base/file_read.h"
#include "core/model/input_limits.h"

#include <inttypes.h>

// A closed surface has two faces for each vertex, and a close-packed crystal six bonds an atom.
#define MAX_LIST_LENGTH (8 * (size_t)MAX_RUN_BODIES)

static const RowList *latest(const RawConnectivity *connectivity, ConnectivityKind kind) {
    size_t count = connectivity->lists[kind].count;
    return count ? &connectivity->lists[kind].items[count - 1] : NULL;
}

static bool narrow(ConnectivityKind kind, const int64_t *indices, RowList *list, Indices *rows,
                   Error *error) {
    size_t width = connectivity_width(kind);
    ARRAY_RESIZE(*rows, list->count * width);
    for (size_t i = 0; i < rows->count; i++) {
        if (indices[i] < 0 || indices[i] >= MAX_RUN_BODIES)
            return FAIL(error, "%s[%zu] has the index %" PRId64 ", which is no row of position",
                        connectivity_name(kind), i / width, indices[i]);
        rows->items[i] = (uint32_t)indices[i];
        if (rows->items[i] >= list->rows_needed)
            list->rows_needed = rows->items[i] + 1;
    }
    list->hash = hash_bytes(rows->items, rows->count * sizeof *rows->items);
    return true;
}

static bool store(RawConnectivity *connectivity, const Indices *rows, Error *error) {
    OutputFile *scratch = &connectivity->scratch;
    size_t size = rows->count * sizeof *rows->items;
    connectivity->scratch_bytes += size;
    return !size || ((scratch->stream || output_file_open_scratch(scratch, error)) &&
                     output_file_write(scratch, rows->items, size, error) &&
                     output_file_sync(scratch, error));
}

bool connectivity_set(RawConnectivity *connectivity, ConnectivityKind kind, size_t block,
                      const int64_t *indices, size_t count, Error *error) {
    if (count > MAX_LIST_LENGTH)
        return FAIL(error, "%zu %s in one frame, but the limit is %zu", count,
                    connectivity_name(kind), MAX_LIST_LENGTH);
    RowList list = {(uint32_t)block, .offset = connectivity->scratch_bytes, .count = count};
    Indices rows = {0};
    const RowList *last = latest(connectivity, kind);
    bool ok = narrow(kind, indices, &list, &rows, error);
    if (ok && (last ? !hash_equal(last->hash, list.hash) : count > 0)) {
        ok = store(connectivity, &rows, error);
        ARRAY_PUSH(connectivity->lists[kind], list);
    }
    free(rows.items);
    return ok;
}

bool connectivity_check(const RawConnectivity *connectivity, size_t rows, Error *error) {
    for (ConnectivityKind kind = 0; kind < CONNECTIVITY_KINDS; kind++) {
        const RowList *list = latest(connectivity, kind);
        if (list && list->rows_needed > rows)
            return FAIL(error, "%s has the index %u, but position has %zu rows, which count from 0",
                        connectivity_name(kind), list->rows_needed - 1, rows);
    }
    return true;
}

bool connectivity_has(const RawConnectivity *connectivity, ConnectivityKind kind) {
    return connectivity->lists[kind].count;
}

const RowList *connectivity_find(const RawConnectivity *connectivity, ConnectivityKind kind,
                                 size_t block) {
    const RowList *lists = connectivity->lists[kind].items;
    size_t low = 0, high = connectivity->lists[kind].count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (lists[middle].first_block <= block)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &lists[low - 1] : NULL;
}

bool connectivity_load(const RawConnectivity *connectivity, ConnectivityKind kind,
                       const RowList *list, Indices *rows, Error *error) {
    ARRAY_RESIZE(*rows, list ? list->count * connectivity_width(kind) : 0);
    return !list || !list->count ||
           file_read_at(fileno(connectivity->scratch.stream), list->offset, rows->items,
                        rows->count * sizeof *rows->items, error) ||
           FAIL_PREFIXED(error, "%s: ", connectivity->scratch.name);
}

void connectivity_free(RawConnectivity *connectivity) {
    for (ConnectivityKind kind = 0; kind < CONNECTIVITY_KINDS; kind++) {
        free(connectivity->lists[kind].items);
        free(connectivity->changes[kind].items);
    }
    output_file_discard(&connectivity->scratch);
    *connectivity = (RawConnectivity){0};
}
