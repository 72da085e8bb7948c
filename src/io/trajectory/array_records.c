// Splits a file into records of named arrays.
#include "io/trajectory/array_records.h"

#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/trajectory/array_reader.h"

// A record from a pipe is held in memory up to this size, which spares most frames a scratch file.
enum { MAX_HELD_BYTES = 32 << 20 };

static void free_arrays(NpyArrays *arrays) {
    for (size_t i = 0; i < arrays->count; i++)
        npy_array_free(&arrays->items[i]);
    free(arrays->items);
}

// A structured array's fields keep their own names.
static NpyOutcome read_named(ByteReader *bytes, const char *name, uint64_t *spare_bytes,
                             NpyArrays *record, Error *error) {
    size_t first = record->count;
    NpyOutcome outcome = npy_array_read(bytes, spare_bytes, record, error);
    if (record->count > first && !record->items[first].name)
        record->items[first].name = text_format("%s", name);
    if (outcome != NPY_READ || record->count <= MAX_COLUMNS)
        return outcome;
    error_set(error, "%s: more than the limit of %d arrays", bytes->stream->name, MAX_COLUMNS);
    return NPY_FAILED;
}

// What follows a pickle cannot be found.
static NpyOutcome read_in_stream(ByteReader *bytes, const char *name, uint64_t *spare_bytes,
                                 NpyArrays *record, Error *error) {
    NpyOutcome outcome = read_named(bytes, name, spare_bytes, record, error);
    if (outcome != NPY_READ || record->items[record->count - 1].type.kind != NPY_OBJECT)
        return outcome;
    npy_type_check(record->items[record->count - 1].type, error);
    error_prefix(error, "%s: ", bytes->stream->name);
    return NPY_FAILED;
}

static bool is_list_of_names(const NpyArrays *first) {
    const NpyArray *array = first->items;
    return first->count == 1 && npy_is_string(array->type) && array->shape.rank == 1 &&
           array->shape.lengths[0] <= MAX_COLUMNS;
}

static NpyOutcome read_record(ByteReader *bytes, NpyArrays *record, Error *error) {
    uint64_t spare_bytes = MAX_HELD_BYTES;
    NpyOutcome outcome = read_in_stream(bytes, "position", &spare_bytes, record, error);
    if (outcome != NPY_READ || !is_list_of_names(record))
        return outcome;
    NpyArray names = record->items[--record->count];
    Bytes name = {0};
    const uint8_t *at;
    outcome = npy_array_load(&names, &at, error) ? NPY_READ : NPY_FAILED;
    for (size_t i = 0; outcome == NPY_READ && i < names.shape.lengths[0]; i++) {
        npy_read_text(names.type, at + i * names.strides[0], &name);
        outcome = read_in_stream(bytes, (const char *)name.items, &spare_bytes, record, error);
    }
    if (outcome == NPY_ENDED)
        error_set(error, "%s: the file is cut short, before the array \"%.60s\"",
                  bytes->stream->name, (const char *)name.items);
    free(name.items);
    npy_array_free(&names);
    return outcome == NPY_ENDED ? NPY_CUT : outcome;
}

static bool have_one_layout(const NpyArray *a, const NpyArray *b) {
    size_t size = a->shape.rank * sizeof(uint64_t);
    return a->type.kind == b->type.kind && a->type.size == b->type.size &&
           a->shape.rank == b->shape.rank &&
           memcmp(a->shape.lengths, b->shape.lengths, size) == 0 &&
           memcmp(a->strides, b->strides, size) == 0;
}

static bool check_name(const char *name, Error *error) {
    size_t length = strlen(name);
    return (length <= MAX_PATH_BYTES ||
            FAIL(error, "an array's name is longer than the limit of %d bytes", MAX_PATH_BYTES)) &&
           (text_utf8_valid_length((const uint8_t *)name, length) == length ||
            FAIL(error, "an array's name is not UTF-8 text"));
}

// Takes the array, in place of the one that had its name.
static bool keep_array(ArrayReader *reader, NpyArray *given, Error *error) {
    size_t index = 0;
    while (index < reader->arrays.count &&
           strcmp(reader->arrays.items[index].npy.name, given->name) != 0)
        index++;
    if (index == reader->arrays.count) {
        if (!check_name(given->name, error))
            return false;
        if (index == MAX_COLUMNS)
            return FAIL(error, "more than the limit of %d arrays", MAX_COLUMNS);
        ARRAY_PUSH(reader->arrays, (NamedArray){0});
    }
    NamedArray *array = &reader->arrays.items[index];
    reader->needs_plan |= !array->is_placed || !have_one_layout(&array->npy, given);
    array->label = given->name + (array->label ? array->label - array->npy.name : 0);
    npy_array_free(&array->npy);
    array->npy = *given;
    array->is_new = true;
    *given = (NpyArray){0};
    return true;
}

static bool has_new_clock(const ArrayReader *reader) {
    for (size_t i = 0; i < reader->arrays.count; i++)
        if (reader->arrays.items[i].is_new && meaning_is_clock(reader->arrays.items[i].meaning))
            return true;
    return false;
}

static void drop_old_clocks(ArrayReader *reader) {
    size_t kept = 0;
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        if (array->is_new || !meaning_is_clock(array->meaning))
            reader->arrays.items[kept++] = *array;
        else
            npy_array_free(&array->npy);
    }
    reader->needs_plan |= kept < reader->arrays.count;
    reader->arrays.count = kept;
}

static bool use_record(ArrayReader *reader, NpyArrays *record, Error *error) {
    for (size_t i = 0; i < record->count; i++)
        if (!keep_array(reader, &record->items[i], error))
            return false;
    drop_old_clocks(reader);
    reader->needs_plan = reader->needs_plan || !reader->leader->is_new;
    if (reader->needs_plan) {
        arrays_assign_meanings(reader);
        if (!reader->leader || !(reader->leader->is_new || has_new_clock(reader)))
            return true;
        if (!arrays_place(reader, error) || !arrays_set_columns(reader, error))
            return false;
    }
    if (!reader->frames)
        return FAIL(error, "the array \"%.200s\" is empty: it has no frames",
                    reader->leader->label);
    reader->needs_plan = !reader->leader->is_new;
    bool ok = arrays_add_frames(reader, error);
    for (size_t i = 0; i < reader->arrays.count; i++)
        reader->arrays.items[i].is_new = false;
    return ok;
}

static bool read_member(const LineReader *file, const ArchiveMember *member, NpyArrays *record,
                        Error *error) {
    char *place = text_format("%s/%s", file->name, member->name);
    char *name = text_format("%.*s", (int)(strlen(member->name) - strlen(".npy")), member->name);
    ByteStream stream;
    Bytes block = {0};
    bool ok = byte_stream_open_range(&stream, member->range, place, &(Progress){0}, error);
    NpyOutcome outcome =
        ok ? read_named(&(ByteReader){&stream, &block}, name, &(uint64_t){0}, record, error)
           : NPY_FAILED;
    if (outcome == NPY_ENDED)
        error_set(error, "%s: the file is empty", place);
    byte_stream_close(&stream);
    free(block.items);
    free(name);
    free(place);
    return outcome == NPY_READ;
}

static bool read_npz(ArrayReader *reader, const LineReader *file, Error *error) {
    NpyArrays record = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < file->npz.members.count; i++)
        ok = read_member(file, &file->npz.members.items[i], &record, error);
    ok = ok && (use_record(reader, &record, error) || FAIL_PREFIXED(error, "%s: ", file->name));
    free_arrays(&record);
    return ok;
}

// Whole records before a cut are used, as a job that is killed leaves them.
static bool read_stream(ArrayReader *reader, LineReader *file, Error *error) {
    ByteReader bytes = {&file->stream, &file->text};
    NpyOutcome outcome = NPY_READ;
    while (outcome == NPY_READ) {
        NpyArrays record = {0};
        outcome = read_record(&bytes, &record, error);
        if (outcome == NPY_READ && !use_record(reader, &record, error)) {
            error_prefix(error, "%s: ", file->name);
            outcome = NPY_FAILED;
        }
        free_arrays(&record);
    }
    if (outcome == NPY_CUT && reader->parser->raw->blocks.count)
        return row_parser_mark_truncated(reader->parser, false);
    return outcome == NPY_ENDED;
}

bool numpy_read(RowParser *parser, Error *error) {
    if (!parser->arrays) {
        parser->arrays = memory_new(1, sizeof *parser->arrays);
        *parser->arrays = (ArrayReader){parser, .needs_plan = true};
    }
    ArrayReader *reader = parser->arrays;
    LineReader *file = parser->reader;
    reader->frames_done = 0;
    size_t before = parser->raw->blocks.count;
    if (!(file->npz.members.count ? read_npz(reader, file, error)
                                  : read_stream(reader, file, error)))
        return false;
    return parser->raw->blocks.count > before || parser->raw->truncated || reader->leader ||
           arrays_fail_no_positions(reader, error) || FAIL_PREFIXED(error, "%s: ", file->name);
}

// Rows hold the indices of words, which mean nothing without the words.
static void hash_words(Hasher *hasher, const Interner *words) {
    HASHER_ADD(hasher, words->names.count);
    for (size_t i = 0; i < words->names.count; i++)
        HASHER_ADD(hasher, words->names.items[i].key);
}

void numpy_finish(RowParser *parser) {
    ArrayReader *reader = parser->arrays;
    RawTrajectory *raw = parser->raw;
    if (!reader)
        return;
    hash_words(&reader->hasher, &raw->ids);
    hash_words(&reader->hasher, &raw->types);
    for (size_t i = 0; i < raw->extras.count; i++)
        hash_words(&reader->hasher, &raw->extras.items[i].words);
    raw->rows_hash = hasher_finish(&reader->hasher);
    for (size_t i = 0; i < reader->arrays.count; i++)
        npy_array_free(&reader->arrays.items[i].npy);
    arrays_free_columns(reader);
    free(reader->arrays.items);
    free(reader->columns.items);
    free(reader->empty_slots.items);
    free(reader->present.items);
    free(reader->numbers.items);
    free(reader->text.items);
    free(reader);
    parser->arrays = NULL;
}
