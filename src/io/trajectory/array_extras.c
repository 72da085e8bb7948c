// The arrays that are no columns: the run's units and files, and a frame's cell, bonds and faces.
#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/trajectory/array_reader.h"
#include "io/trajectory/units.h"

static bool read_string(ArrayReader *reader, const NamedArray *array, StringView *word,
                        Error *error) {
    if (!npy_is_string(array->npy.type) || array_item_size(array) != 1)
        return FAIL(error, "it must be one string");
    npy_read_text(array->npy.type, array->at, &reader->text);
    *word = (StringView){(char *)reader->text.items, reader->text.count};
    return (word->length <= MAX_NAME_BYTES &&
            text_utf8_valid_length(reader->text.items, word->length) == word->length) ||
           FAIL(error, "it must be UTF-8 text of at most %d bytes", MAX_NAME_BYTES);
}

// A unit that topple does not know is left unstated.
static bool set_unit(const char **unit, const char *symbol, Error *error) {
    if (symbol && *unit && strcmp(symbol, *unit) != 0)
        return FAIL(error, "the unit is %s here, but %s elsewhere", symbol, *unit);
    *unit = symbol ? symbol : *unit;
    return true;
}

static bool read_setting(ArrayReader *reader, const NamedArray *array, Error *error) {
    RawTrajectory *raw = reader->parser->raw;
    StringView word;
    if (!read_string(reader, array, &word, error))
        return false;
    if (array->meaning == MEANING_LENGTH_UNIT)
        return set_unit(&raw->length_unit, unit_length_symbol(word), error);
    if (array->meaning == MEANING_TIME_UNIT)
        return set_unit(&raw->time_unit, unit_time_symbol(word), error);
    if (array->meaning == MEANING_UP) {
        raw->up = (Axis)sv_index_in(word, "x|y|z");
        return raw->up != AXIS_UNSET || FAIL(error, "it must be x, y or z");
    }
    free(raw->source_format);
    raw->source_format = text_format("%s", word.at);
    return true;
}

static bool read_embedded_file(ArrayReader *reader, const NamedArray *array, Error *error) {
    const NpyArray *npy = &array->npy;
    bool is_one_string = npy->type.kind == NPY_BYTES && !npy->shape.rank;
    if (!is_one_string && (npy->type.size != 1 || npy->shape.rank != 1))
        return FAIL(error, "a file must be an array of bytes");
    Bytes content = {0};
    for (size_t i = 0; i < array_item_size(array); i++)
        bytes_append(&content, array->at + i * npy->strides[0], npy->type.size);
    Hash hash = hash_bytes(content.items, content.count);
    Assets *files = &reader->parser->raw->embedded;
    const Asset *known = assets_named(files, array->label);
    if (known) {
        free(content.items);
        return hash_equal(known->hash, hash) || FAIL(error, "the file cannot change during a run");
    }
    ARRAY_PUSH(files->files,
               (Asset){text_format("%s", array->label), .content = content, .hash = hash});
    hasher_add_text(&reader->hasher, array->label);
    HASHER_ADD(&reader->hasher, hash);
    return true;
}

bool arrays_read_settings(ArrayReader *reader, Error *error) {
    RawTrajectory *raw = reader->parser->raw;
    const Columns *columns = &reader->parser->columns;
    if (!set_unit(&raw->length_unit, columns->length_unit, error) ||
        !set_unit(&raw->time_unit, columns->time_unit, error))
        return false;
    for (size_t i = 0; i < reader->arrays.count; i++) {
        const NamedArray *array = &reader->arrays.items[i];
        if (array->is_new && array->meaning >= MEANING_LENGTH_UNIT &&
            array->meaning <= MEANING_FILE &&
            !(array->meaning == MEANING_FILE ? read_embedded_file : read_setting)(reader, array,
                                                                                  error))
            return array_explain(array, error);
    }
    raw->has_speed_unit = columns->has_speed_unit ||
                          (reader->of[MEANING_LENGTH_UNIT] && reader->of[MEANING_TIME_UNIT] &&
                           raw->length_unit && raw->time_unit);
    raw->counts_frames =
        !columns_have(columns, ROLE_STEP) ||
        sv_starts_with(sv_from(columns_heading(columns, ROLE_STEP)->name), "frame");
    raw->lacks_origin |= reader->of[MEANING_CELL] && !reader->of[MEANING_CELL_ORIGIN];
    return true;
}

// Of an item of up to 9 parts. A single number stands for three.
static bool read_parts(const NamedArray *array, double parts[9], Error *error) {
    size_t count = array_item_size(array);
    for (size_t i = 0; i < (count == 1 ? 3 : count); i++) {
        parts[i] = npy_number(array->npy.type, array->at + array_part_offset(array, i % count));
        if (!isfinite(parts[i]))
            return FAIL(error, "it holds %s", isnan(parts[i]) ? "NaN" : "an infinite number") ||
                   array_explain(array, error);
    }
    return true;
}

bool arrays_read_cell(ArrayReader *reader, Cell *cell, Error *error) {
    const NamedArray *edges = reader->of[MEANING_CELL], *origin = reader->of[MEANING_CELL_ORIGIN],
                     *periodic = reader->of[MEANING_PERIODIC];
    double n[9] = {0}, corner[9] = {0}, flags[9] = {!periodic, !periodic, !periodic};
    if (!read_parts(edges, n, error) || (origin && !read_parts(origin, corner, error)) ||
        (periodic && !read_parts(periodic, flags, error)))
        return false;
    size_t parts = array_item_size(edges);
    for (size_t edge = 0; edge < 3; edge++) {
        cell->edges[edge] = parts == 9   ? (Vec3){n[3 * edge], n[3 * edge + 1], n[3 * edge + 2]}
                            : parts == 4 ? (Vec3){n[2 * edge], n[2 * edge + 1], 0}
                                         : vec3_scale(vec3_axis((int)edge), n[edge]);
        cell->wraps |= (uint64_t)(flags[edge] != 0) << edge;
    }
    if (cell_exists(cell))
        cell->origin = (Vec3){corner[0], corner[1], corner[2]};
    return true;
}

typedef ARRAY(int64_t) RowIndices;

// A quadrilateral becomes two triangles. A row of -1 is padding.
static bool read_indices(const NamedArray *array, RowIndices *indices, Error *error) {
    static const size_t corners[] = {0, 1, 2, 0, 2, 3};
    const NpyArray *npy = &array->npy;
    size_t axis = array->item_axis, count = npy->shape.lengths[axis];
    size_t width = count ? npy->shape.lengths[axis + 1] : 0, taken = width == 4 ? 6 : width;
    ARRAY_RESERVE(*indices, count * taken);
    indices->count = 0;
    for (size_t i = 0; i < count; i++) {
        double rows[4] = {0};
        npy_read_numbers(npy->type, array->at + i * npy->strides[axis], npy->strides[axis + 1],
                         width, rows, 1);
        bool is_padding = rows[0] == -1 && rows[1] == -1 && rows[width - 1] == -1;
        for (size_t k = 0; k < taken && !is_padding; k++) {
            double row = rows[corners[k]];
            if (!(fabs(row) < 1e15) || row != (double)(int64_t)row)
                return FAIL(error, "%g is no row of the positions", row) ||
                       array_explain(array, error);
            indices->items[indices->count++] = (int64_t)row;
        }
    }
    return true;
}

// Counts only the rows that are present, and drops what joins any other. An index that is out of
// range stays so.
static void skip_absent(const ArrayReader *reader, size_t width, RowIndices *indices) {
    uint32_t *places = memory_new(reader->bodies, sizeof *places); // counted from 1
    for (uint32_t i = 0; i < reader->present.count; i++)
        places[reader->present.items[i]] = i + 1;
    size_t kept = 0;
    for (size_t first = 0; first < indices->count; first += width) {
        bool is_whole = true;
        for (size_t k = 0; k < width; k++) {
            int64_t row = indices->items[first + k];
            bool is_row = row >= 0 && (uint64_t)row < reader->bodies;
            is_whole &= !is_row || places[row];
            indices->items[kept + k] = is_row ? (int64_t)places[row] - 1 : row;
        }
        kept += is_whole ? width : 0;
    }
    indices->count = kept;
    free(places);
}

bool arrays_read_connectivity(ArrayReader *reader, bool is_first_frame, Error *error) {
    RawTrajectory *raw = reader->parser->raw;
    const NamedArray *present = reader->of[MEANING_PRESENT];
    if (!reader->of[MEANING_BONDS] && !reader->of[MEANING_FACES])
        return true;
    if (reader->has_table_rows)
        return FAIL(error, "bonds and faces need positions of shape (frames, bodies, 3), and not "
                           "a time for each row");
    RowIndices indices = {0};
    bool ok = true;
    for (ConnectivityKind kind = 0; ok && kind < CONNECTIVITY_KINDS; kind++) {
        const NamedArray *array =
            reader->of[kind == CONNECTIVITY_BONDS ? MEANING_BONDS : MEANING_FACES];
        if (!array || !(present || (array->is_new && (array->by_frame || is_first_frame))))
            continue;
        ok = read_indices(array, &indices, error);
        if (ok && present)
            skip_absent(reader, connectivity_width(kind), &indices);
        ok = ok && connectivity_set(&raw->connectivity, kind, raw->blocks.count - 1, indices.items,
                                    indices.count / connectivity_width(kind), error);
    }
    free(indices.items);
    return ok && connectivity_check(&raw->connectivity,
                                    present ? reader->present.count : reader->bodies, error);
}
