// Fills rows from the current frame of the arrays, a column at a time.
#include "io/trajectory/array_reader.h"

#include <inttypes.h>

// So many numbers stay in the nearest cache while each column passes over them.
enum { NUMBERS_AT_ONCE = 4096, MIN_ROWS_AT_ONCE = 16 };

// A double holds whole numbers exactly up to here.
#define MAX_WHOLE 0x1p53

typedef struct {
    double *rows;
    size_t width, count;
    size_t first;            // the first one's row in the arrays, if all are present
    const uint32_t *present; // otherwise each one's
    RowFault fault;
} RowBatch;

static size_t source_row(const RowBatch *batch, size_t index) {
    return batch->present ? batch->present[index] : batch->first + index;
}

static void copy_numbers(const ArrayColumn *column, const RowBatch *batch, double *to) {
    const NamedArray *array = column->array;
    const uint8_t *at = array->at + column->offset;
    size_t run = batch->present ? 1 : batch->count;
    for (size_t i = 0; i < batch->count; i += run)
        npy_read_numbers(array->npy.type, at + source_row(batch, i) * array->body_stride,
                         array->body_stride, run, to + i * batch->width, batch->width);
}

// As the word would be read in a table.
static bool read_word(ArrayReader *reader, size_t index, NpyType type, const uint8_t *at,
                      double *value, Error *error) {
    RowParser *parser = reader->parser;
    const ColumnBinding *binding = &parser->bindings.items[index];
    if (!npy_is_string(type) && !binding->extra && !isfinite(npy_number(type, at)))
        return FAIL(error, "%s is not a finite number", role_name(binding->role));
    npy_read_text(type, at, &reader->text);
    StringView word = {(char *)reader->text.items, reader->text.count};
    if (binding->role == ROLE_ID) {
        uint32_t body = 0;
        bool ok = word.length ? intern(&parser->raw->ids, word, &body, error)
                              : FAIL(error, "the id is empty");
        *value = body;
        return ok;
    }
    parser->fields.items[index] = word;
    bool ok = row_parser_parse_field(parser, index, error);
    *value = parser->row.items[binding->slot];
    return ok;
}

static bool is_index(double number, double count) {
    return number >= 0 && number < count && number == (double)(int64_t)number;
}

// Words that stay the same from frame to frame are read once.
static bool convert(ArrayReader *reader, size_t index, size_t row, double *value, Error *error) {
    ArrayColumn *column = &reader->columns.items[index];
    const NamedArray *array = column->array, *labels = column->labels;
    const uint8_t *at = array->at + column->offset + row * array->body_stride;
    if (!labels && array->by_frame)
        return read_word(reader, index, array->npy.type, at, value, error);
    if (labels && !is_index(*value, (double)labels->npy.shape.lengths[0]))
        return isnan(*value)
                   ? reader->parser->bindings.items[index].extra || FAIL(error, "it is NaN")
                   : FAIL(error, "it is %.17g, but %.200s has %" PRIu64 " labels", *value,
                          labels->label, labels->npy.shape.lengths[0]);
    size_t key = labels ? (size_t)*value : array->by_body ? row : 0;
    while (column->known.count <= key)
        ARRAY_PUSH(column->known, INFINITY);
    if (isinf(column->known.items[key]) &&
        !read_word(reader, index, (labels ? labels : array)->npy.type,
                   labels ? labels->at + key * labels->npy.strides[0] : at,
                   &column->known.items[key], error))
        return false;
    *value = column->known.items[key];
    return true;
}

bool arrays_column_is_plain(const ArrayReader *reader, size_t index) {
    const ColumnBinding *binding = &reader->parser->bindings.items[index];
    const ArrayColumn *column = &reader->columns.items[index];
    return !npy_is_string(column->array->npy.type) && !column->labels &&
           (binding->extra ? binding->extra->kind == EXTRA_NUMBERS
                           : binding->role >= ROLE_X && binding->role <= ROLE_MASS);
}

static bool fill_column(ArrayReader *reader, size_t index, RowBatch *batch, Error *error) {
    RawTrajectory *raw = reader->parser->raw;
    const ColumnBinding *binding = &reader->parser->bindings.items[index];
    const ArrayColumn *column = &reader->columns.items[index];
    double *to = batch->rows + binding->slot;
    bool is_string = npy_is_string(column->array->npy.type),
         has_numbers = !is_string && !column->labels;
    if (!is_string)
        copy_numbers(column, batch, to);
    if (arrays_column_is_plain(reader, index))
        return true;
    Interner *numbered = binding->role == ROLE_ID     ? &raw->ids
                         : binding->role == ROLE_TYPE ? &raw->types
                                                      : NULL;
    for (size_t i = 0; i < batch->count; i++, to += batch->width) {
        if (has_numbers && numbered && is_index(*to, MAX_WHOLE) &&
            (numbered == &raw->ids || numbered->names.count < MAX_LABELS))
            *to = intern_number(numbered, (uint64_t)(int64_t)*to);
        else if (has_numbers && binding->role == ROLE_FIXED && (*to == 0 || *to == 1))
            continue;
        else if (!convert(reader, index, source_row(batch, i), to, error)) {
            batch->fault = (RowFault){i, (int)index};
            return false;
        }
    }
    return true;
}

static bool fill_rows(ArrayReader *reader, RowBatch *batch, Error *error) {
    RowParser *parser = reader->parser;
    RawTrajectory *raw = parser->raw;
    for (size_t k = 0; k < reader->empty_slots.count; k++) {
        size_t slot = reader->empty_slots.items[k];
        double number = slot == raw->slot[ROLE_Z] ? 0 : NAN;
        for (size_t i = 0; i < batch->count; i++)
            batch->rows[i * batch->width + slot] = number;
    }
    size_t rows_before = reader->has_table_rows ? raw->blocks.items[raw->blocks.count - 1].rows : 0;
    for (size_t i = 0; !columns_have(&parser->columns, ROLE_ID) && i < batch->count; i++)
        batch->rows[i * batch->width] =
            intern_number(&raw->ids, rows_before + source_row(batch, i));
    for (size_t i = 0; i < reader->columns.count; i++) {
        const ColumnBinding *binding = &parser->bindings.items[i];
        if ((binding->slot || binding->role == ROLE_ID) && !fill_column(reader, i, batch, error))
            return false;
    }
    return true;
}

static bool add_place(const ArrayReader *reader, const RowBatch *batch, Error *error) {
    int column = batch->fault.column;
    const NamedArray *array = column < 0 ? NULL : reader->columns.items[column].array;
    if (array)
        error_prefix(error, "the array \"%.200s\": ", array->label);
    return reader->has_table_rows
               ? FAIL_PREFIXED(error, "row %" PRIu64 ": ", reader->frames_done)
               : FAIL_PREFIXED(error, "frame %" PRIu64 ", body %zu: ", reader->frames_done,
                               source_row(batch, batch->fault.row));
}

bool arrays_add_rows(ArrayReader *reader, Error *error) {
    RawTrajectory *raw = reader->parser->raw;
    bool has_gaps = reader->of[MEANING_PRESENT] && reader->present.count < reader->bodies;
    size_t total = has_gaps ? reader->present.count : reader->bodies, width = raw->store.width;
    size_t most =
        width * MIN_ROWS_AT_ONCE < NUMBERS_AT_ONCE ? NUMBERS_AT_ONCE / width : MIN_ROWS_AT_ONCE;
    const RowBlock *block = &raw->blocks.items[raw->blocks.count - 1];
    double summary[] = {block->time, block->step, (double)total};
    HASHER_ADD(&reader->hasher, summary);
    for (size_t first = 0; first < total; first += most) {
        size_t count = total - first < most ? total - first : most;
        RowBatch batch = {ARRAY_RESERVE(reader->numbers, count * width), width, count, first,
                          has_gaps ? reader->present.items + first : NULL};
        if (!fill_rows(reader, &batch, error) ||
            !row_parser_check_rows(reader->parser, batch.rows, count, &batch.fault, error))
            return add_place(reader, &batch, error);
        hasher_add(&reader->hasher, batch.rows, count * width * sizeof(double));
        if (!row_store_add_rows(&raw->store, batch.rows, count, error))
            return false;
    }
    return true;
}
