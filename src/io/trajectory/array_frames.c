// Steps through a record's frames, and begins a block for each.
#include "io/trajectory/array_reader.h"

#include <inttypes.h>

enum { ROWS_BETWEEN_REPORTS = 1 << 18 };

// An array from an earlier record stays at its last frame.
static bool load_shared(ArrayReader *reader, Error *error) {
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        if (array->is_new && !array->by_frame && array->meaning != MEANING_IGNORED &&
            !npy_array_load(&array->npy, &array->at, error))
            return false;
    }
    for (size_t i = 0; i < reader->columns.count; i++) {
        ArrayColumn *column = &reader->columns.items[i];
        if (column->labels ? column->labels->is_new : column->array->is_new)
            column->known.count = 0;
    }
    return true;
}

static bool load_frame(ArrayReader *reader, uint64_t frame, Error *error) {
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        if (array->is_new && array->by_frame &&
            !npy_array_load_slice(&array->npy, frame, &array->at, error))
            return false;
    }
    return true;
}

static bool read_clock(ArrayReader *reader, Role role, double *clock, Error *error) {
    const Columns *columns = &reader->parser->columns;
    if (!columns_have(columns, role))
        return true;
    const ArrayColumn *column = &reader->columns.items[columns->of[role]];
    const NamedArray *array = column->array;
    if (npy_is_string(array->npy.type))
        return FAIL(error, "the %s must be a number", role_name(role));
    for (uint64_t body = 0; body < (array->by_body ? reader->bodies : 1); body++) {
        double number =
            npy_number(array->npy.type, array->at + column->offset + body * array->body_stride) *
            columns_heading(columns, role)->factor;
        if (!isfinite(number))
            return FAIL(error, "the array \"%.200s\": the %s is %s", array->label, role_name(role),
                        isnan(number) ? "NaN" : "infinite");
        if (body && number != *clock)
            return FAIL(error, "the array \"%.200s\": the %s differs between the bodies",
                        array->label, role_name(role));
        *clock = number;
    }
    return true;
}

// A table's rows stay in a block while their clock stands still.
static bool begin_block(ArrayReader *reader, bool is_first, Error *error) {
    RowParser *parser = reader->parser;
    const RawTrajectory *raw = parser->raw;
    double time = NAN,
           step = reader->frames == 1 && !reader->frames_done ? parser->file_number : NAN;
    if (!read_clock(reader, ROLE_TIME, &time, error) ||
        !read_clock(reader, ROLE_STEP, &step, error))
        return false;
    if (reader->has_table_rows && raw->blocks.count) {
        const RowBlock *latest = &raw->blocks.items[raw->blocks.count - 1];
        if (!is_first && (isnan(time) ? step == latest->step : time == latest->time))
            return true;
        row_parser_note_order(parser, time, step);
    }
    if (!parser->is_ordered && (!reader->has_table_rows || raw->connectivity.scratch.stream))
        return FAIL(error,
                    "rows that are not in the order of time cannot be mixed with whole frames");
    Cell cell = {0};
    return (!reader->of[MEANING_CELL] || arrays_read_cell(reader, &cell, error)) &&
           row_parser_begin_block(parser, time, step, &cell, error);
}

static bool find_present(ArrayReader *reader, Error *error) {
    const NamedArray *array = reader->of[MEANING_PRESENT];
    reader->present.count = 0;
    for (uint32_t row = 0; row < reader->bodies; row++) {
        double flag = npy_number(array->npy.type, array->at + row * array->body_stride);
        if (flag != 0 && flag != 1)
            return FAIL(error, "%g is neither true nor false", flag) || array_explain(array, error);
        if (flag != 0)
            ARRAY_PUSH(reader->present, row);
    }
    return true;
}

static bool add_frame(ArrayReader *reader, uint64_t frame, Error *error) {
    reader->parser->reader->line = (long)reader->frames_done;
    bool ok = load_frame(reader, frame, error) && begin_block(reader, !frame, error) &&
              (!reader->of[MEANING_PRESENT] || find_present(reader, error)) &&
              arrays_read_connectivity(reader, !frame, error);
    return ok ? arrays_add_rows(reader, error)
              : FAIL_PREFIXED(error, "%s %" PRIu64 ": ", reader->has_table_rows ? "row" : "frame",
                              reader->frames_done);
}

bool arrays_add_frames(ArrayReader *reader, Error *error) {
    RawTrajectory *raw = reader->parser->raw;
    raw->has_table_rows |= reader->has_table_rows;
    NpyType type = reader->leader->npy.type;
    raw->has_float_positions = type.kind == NPY_FLOAT && type.size <= sizeof(float) &&
                               (raw->has_float_positions || !raw->blocks.count);
    raw->keeps_rows |= reader->of[MEANING_PRESENT] != NULL;
    if (!load_shared(reader, error) || !arrays_read_settings(reader, error))
        return false;
    uint64_t between_reports = ROWS_BETWEEN_REPORTS / (reader->bodies + 1) + 1;
    for (uint64_t frame = 0, next = between_reports; frame < reader->frames; frame++) {
        if (!add_frame(reader, frame, error))
            return false;
        reader->frames_done++;
        if (raw->blocks.count == 1 && reader->frames > 1 && !frame)
            arrays_replay_if_possible(reader);
        if (frame == next) {
            next += between_reports;
            if (!progress_update(reader->parser->progress, "reading", (long)frame,
                                 (long)reader->frames, error))
                return false;
        }
    }
    row_store_end_source(&raw->store);
    return true;
}
