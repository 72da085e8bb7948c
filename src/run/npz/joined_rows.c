#include "run/npz/joined_rows.h"

#include "io/tpk/connectivity.h"
#include "run/modifiers/apply.h"

typedef struct {
    const Run *run;
    const Model *stored;
    ConnectivityKind kind;
    int64_t *row_of; // by id; -1 if it is not exported
    ConnectivityList list;
    ARRAY(int64_t) rows; // of the latest keyframe
} RowReader;

// Leaves out those with a body that is not exported.
static bool read_rows(RowReader *reader, size_t keyframe, Error *error) {
    size_t width = connectivity_width(reader->kind);
    reader->rows.count = 0;
    if (!tpk_read_connectivity(reader->run->tpk, reader->stored, reader->kind, keyframe,
                               &reader->list, error))
        return false;
    for (size_t i = 0; i < reader->list.ids.count; i += width) {
        bool is_whole = true;
        for (size_t k = 0; k < width; k++)
            is_whole &= reader->row_of[reader->list.ids.items[i + k]] >= 0;
        for (size_t k = 0; is_whole && k < width; k++)
            ARRAY_PUSH(reader->rows, reader->row_of[reader->list.ids.items[i + k]]);
    }
    return true;
}

static bool write_rows(RowReader *reader, NpzWriter *writer, Error *error) {
    const ListChunks *chunks = &reader->run->tpk->lists[reader->kind];
    bool is_constant = chunks->count == 1 && chunks->items[0].first_keyframe == 0;
    size_t frames = is_constant ? 1 : (size_t)reader->run->desc.keyframe_count, longest = 0;
    for (size_t k = 0; k < frames; k++) {
        if (!read_rows(reader, k, error))
            return false;
        longest = reader->rows.count > longest ? reader->rows.count : longest;
    }
    if (!longest)
        return true;
    size_t width = connectivity_width(reader->kind), count = longest / width;
    size_t array = npz_writer_add(writer, connectivity_name(reader->kind), NPZ_INT64, 0,
                                  is_constant ? (NpzShape){2, {count, width}}
                                              : (NpzShape){3, {frames, count, width}});
    for (size_t k = 0; k < frames; k++) {
        if (!read_rows(reader, k, error))
            return false;
        for (size_t i = 0; i < longest; i++) {
            int64_t row = i < reader->rows.count ? reader->rows.items[i] : -1;
            memcpy(npz_writer_append(writer, array, sizeof row), &row, sizeof row);
        }
        if (!npz_writer_flush(writer, error))
            return false;
    }
    return true;
}

bool joined_rows_write(const Run *run, ConnectivityKind kind, const Indices *ids, NpzWriter *writer,
                       Error *error) {
    const Model *stored = &modifiers_stored_desc(run)->model;
    // The copies in a replicated cell are not joined.
    if (!run->tpk->lists[kind].count || stored->bodies.count != run->desc.model.bodies.count)
        return true;
    RowReader reader = {run, stored, kind, memory_new(stored->bodies.count, sizeof(int64_t))};
    for (size_t id = 0; id < stored->bodies.count; id++)
        reader.row_of[id] = -1;
    for (size_t row = 0; row < ids->count; row++)
        reader.row_of[ids->items[row]] = (int64_t)row;
    bool ok = write_rows(&reader, writer, error);
    free(reader.rows.items);
    free(reader.list.ids.items);
    free(reader.row_of);
    return ok;
}
