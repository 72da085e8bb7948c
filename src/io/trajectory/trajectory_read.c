// Format detection and reading: each file goes to its format's reader, and the rows are then
// grouped into snapshots.
#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "io/trajectory/array_records.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/file_series.h"
#include "io/trajectory/periodic.h"
#include "io/trajectory/resample.h"
#include "io/trajectory/row_parser.h"

// By its content, since people name their files as they please.
static TrajectoryFormat guess_format(const LineReader *reader) {
    StringView rest = line_reader_peek(reader);
    bool is_first = true;
    for (int number = 0; rest.length && number <= MAX_TITLE_LINES; number++) {
        const char *end = memchr(rest.at, '\n', rest.length);
        size_t length = end ? (size_t)(end - rest.at) : rest.length;
        StringView line = sv_trim((StringView){rest.at, length});
        rest = sv_skip(rest, length + (end != NULL));
        if (sv_starts_with(line, "ITEM:"))
            return FORMAT_LAMMPS;
        if (is_first && decimal_read_count(line, &(uint64_t){0}) &&
            !path_has_extension(reader->name, ".csv") && !path_has_extension(reader->name, ".tsv"))
            return FORMAT_XYZ;
        is_first &= !line.length || *line.at == '#';
    }
    return strcasestr(path_extension(reader->name), "xyz") ? FORMAT_XYZ : FORMAT_CSV;
}

static bool add_location(LineReader *reader, Error *error) {
    line_reader_find_damage(reader);
    if (reader->failed)
        return FAIL(error, "%s", reader->error.message);
    return reader->line ? FAIL_PREFIXED(error, "%s:%ld: ", reader->name, reader->line)
                        : FAIL_PREFIXED(error, "%s: ", reader->name);
}

static bool read_arrays(RowParser *parser, bool is_last, Error *error) {
    RawTrajectory *raw = parser->raw;
    const char *name = parser->reader->name;
    if (!parser->reader->holds_arrays)
        return FAIL(error, "%s: this is no .npy or .npz file%s", name,
                    parser->file ? ", unlike those before it" : "");
    if (raw->format != FORMAT_UNSET && raw->format != FORMAT_NUMPY)
        return FAIL(error, "%s: this holds NumPy arrays, and is no %s file", name,
                    FORMAT_NAMES[raw->format]);
    raw->format = FORMAT_NUMPY;
    if (!numpy_read(parser, error))
        return false;
    raw->truncated |= parser->reader->ends_cut_archive;
    if (raw->truncated && !is_last)
        return FAIL(error, "%s: the file is cut short, but is not the last of its series", name);
    if (raw->truncated)
        progress_warn(parser->progress, WARNING_INCOMPLETE,
                      "%s: the file is cut short; using the %zu whole frames before that", name,
                      raw->blocks.count);
    return true;
}

static bool read_file(RowParser *parser, Error *error) {
    static bool (*const readers[])(RowParser *, Error *) = {
        [FORMAT_LAMMPS] = lammps_read, [FORMAT_XYZ] = xyz_read, [FORMAT_CSV] = table_read};
    RawTrajectory *raw = parser->raw;
    LineReader *reader = parser->reader;
    bool is_last = parser->file + 1 == raw->files.count;
    // A job that is killed may leave its newest file empty.
    bool is_empty = !line_reader_peek(reader).length && !reader->holds_arrays;
    if (is_empty && parser->file && is_last) {
        progress_warn(parser->progress, WARNING_INCOMPLETE,
                      "%s: the file is empty, so the series is cut short before it", reader->name);
        return row_parser_mark_truncated(parser, false);
    }
    if (is_empty)
        return FAIL(error, "%s: the file is %s", reader->name, reader->cut ? "cut short" : "empty");
    if (reader->holds_arrays || raw->format == FORMAT_NUMPY)
        return read_arrays(parser, is_last, error);
    if (raw->format == FORMAT_UNSET)
        raw->format = guess_format(reader);
    size_t before = raw->blocks.count;
    if (parser->reads_ahead)
        reader->ahead = read_ahead_start(&reader->stream);
    if (!readers[raw->format](parser, error) || reader->failed)
        return add_location(reader, error);
    raw->truncated |= reader->cut;
    if (raw->truncated && !is_last)
        return FAIL(error, "%s: the file is cut short, but is not the last of its series",
                    reader->name);
    if (raw->truncated && raw->blocks.count)
        progress_warn(parser->progress, WARNING_INCOMPLETE,
                      "%s:%ld: the file is cut short%s; using the whole snapshots before that",
                      reader->name, reader->line,
                      reader->unterminated && !reader->cut ? ", or lacks its last line end" : "");
    return raw->blocks.count > before || raw->truncated || raw->format == FORMAT_CSV ||
           FAIL(error, "%s: there is no snapshot in it", reader->name);
}

// `first` is open already, unless it is NULL. If it holds a series, the files are its members.
static bool read_series(RowParser *parser, LineReader *first, Error *error) {
    static const Progress silent;
    const TextList *files = &parser->raw->files;
    bool ok = true;
    for (uint32_t i = 0; ok && i < files->count; i++) {
        LineReader own = {0};
        parser->reader = first && !i ? first : &own;
        parser->file = i;
        parser->file_number = file_series_number(files, i);
        if (parser->reader == &own)
            ok = (first ? line_reader_open_member(&own, first, i, error)
                        : line_reader_open_raw(&own, files->items[i], &silent, error)) &&
                 line_reader_decode(&own, error) &&
                 (!own.series.members.count ||
                  FAIL(error, "%s: a series within a series; unpack it first", own.name));
        ok = ok && read_file(parser, error) &&
             (files->count == 1 ||
              progress_update(parser->progress, "reading files", i + 1, (long)files->count, error));
        line_reader_close(&own);
    }
    parser->reader = NULL;
    return ok;
}

static bool read_files(RowParser *parser, LineReader *first, Error *error) {
    TextList *files = &parser->raw->files;
    for (size_t i = 0; i < files->count; i++)
        file_guard_add_input(files->items[i]);
    if (files->count > 1)
        return read_series(parser, NULL, error);
    LineReader own = {0};
    bool ok = first || line_reader_open(&own, files->items[0], parser->progress, error);
    first = first ? first : &own;
    if (ok && first->series.members.count) {
        text_list_free(files);
        for (size_t i = 0; i < first->series_names.count; i++)
            ARRAY_PUSH(*files, text_format("%s", first->series_names.items[i]));
    }
    ok = ok && read_series(parser, first, error);
    line_reader_close(&own);
    return ok;
}

static double clock_of(const RowBlock *block) { return number_or(block->time, block->step); }

static int compare_blocks(const void *first, const void *second) {
    const RowBlock *a = first, *b = second;
    return clock_of(a) != clock_of(b)
               ? (clock_of(a) > clock_of(b) ? 1 : -1)
               : (a->first_row > b->first_row) - (a->first_row < b->first_row);
}

static void group_snapshots(RawTrajectory *raw, bool is_ordered) {
    RowBlock *blocks = raw->blocks.items;
    if (!is_ordered)
        qsort(blocks, raw->blocks.count, sizeof *blocks, compare_blocks);
    for (uint32_t i = 0; i < raw->blocks.count; i++)
        if (is_ordered || !i || clock_of(&blocks[i]) != clock_of(&blocks[i - 1]))
            ARRAY_PUSH(raw->snapshots, i);
    ARRAY_PUSH(raw->snapshots, (uint32_t)raw->blocks.count);
}

static bool fail_twice(RawTrajectory *raw, size_t body, const RowBlock *first,
                       const RowBlock *second, Error *error) {
    return FAIL(
        error,
        "%s%s: duplicate id \"%s\" at %s %.15g: the rows from here on have it, and so do those "
        "from %s%s. If the clock starts again, number the snapshots in a column of their own, "
        "and add --columns ignore=time",
        raw_file_name(raw, second), raw_place(raw, second->line).text, intern_text(&raw->ids, body),
        isnan(first->time) ? "step" : "time", clock_of(first), raw_file_name(raw, first),
        raw_place(raw, first->line).text);
}

// Within one block, the parser has found any already.
static bool check_no_duplicates(RawTrajectory *raw, Error *error) {
    if (!columns_have(&raw->columns, ROLE_ID))
        return FAIL(error,
                    "%s: its rows are not in the order of time, so it needs a column of ids; "
                    "name it with --columns id=COLUMN",
                    raw->name);
    RawRows rows = {0};
    bool ok = true;
    for (size_t body = 0; body < raw->bodies.count; body++)
        raw->last_seen.items[body] = 0;
    for (size_t k = 0; ok && k < raw_snapshot_count(raw); k++) {
        ok = raw_load_snapshot(raw, k, &rows, error);
        const double *row = rows.items;
        uint32_t start = raw->snapshots.items[k];
        for (uint32_t s = start; ok && s < raw->snapshots.items[k + 1]; s++) {
            const RowBlock *blocks = raw->blocks.items;
            for (uint32_t i = 0; ok && i < blocks[s].rows; i++, row += raw->store.width) {
                uint32_t *seen = &raw->last_seen.items[(size_t)*row];
                ok = *seen <= start ||
                     fail_twice(raw, (size_t)*row, &blocks[*seen - 1], &blocks[s], error);
                *seen = s + 1;
            }
        }
    }
    free(rows.items);
    return ok;
}

// A capital T was taken for the time, but then no body is seen twice.
static bool is_temperature_likely(const RawTrajectory *raw, const Trajectory *options) {
    const Columns *columns = &raw->columns;
    return !options->columns && !raw->time_unit && columns_have(columns, ROLE_TIME) &&
           strcmp(columns_heading(columns, ROLE_TIME)->name, "T") == 0 && raw->blocks.count > 1 &&
           raw->store.rows == raw->bodies.count;
}

static bool finish_reading(RawTrajectory *raw, const RowParser *parser, Error *error) {
    if (!raw->bodies.count)
        return FAIL(error, "%s: %s", raw->name,
                    raw->truncated
                        ? "cut short before the end of its first snapshot with any bodies"
                        : "it is empty: there are no bodies in it");
    if (parser->comma_line && !parser->saw_plain_comma && !parser->comma_is_decimal &&
        raw->format == FORMAT_CSV)
        return FAIL(error,
                    "%s:%ld: in numbers such as 1,234 the comma may be a decimal mark or may "
                    "separate thousands; save them with a decimal point and no separators",
                    raw->name, parser->comma_line);
    if (!parser->is_ordered && parser->steps_rise && columns_have(&raw->columns, ROLE_STEP) &&
        columns_have(&raw->columns, ROLE_TIME)) {
        const char *name = columns_heading(&raw->columns, ROLE_TIME)->name;
        return FAIL(error,
                    "%s: \"%s\" goes back while the steps go on, so the order of the rows is "
                    "unclear; if it is not the time, add --columns 'value=%s'",
                    raw->name, name, name);
    }
    if (is_temperature_likely(raw, parser->options))
        return FAIL(error,
                    "%s: \"T\" may be a time or a temperature; add --columns time=T or --columns "
                    "value=T",
                    raw->name);
    group_snapshots(raw, parser->is_ordered);
    return row_store_finish(&raw->store, error) &&
           (parser->is_ordered || check_no_duplicates(raw, error)) && resample_table(raw, error) &&
           (parser->options->periodic || periodic_infer_origin(raw, error));
}

bool raw_trajectory_read(RawTrajectory *raw, const char *const *paths, size_t path_count,
                         LineReader *first, const Trajectory *options, int threads,
                         const Progress *progress, Error *error) {
    *raw = (RawTrajectory){.name = text_format("%s", first                      ? first->name
                                                     : strcmp(*paths, "-") == 0 ? "standard input"
                                                                                : *paths),
                           .format = options->format,
                           .ids.holds_ids = true,
                           .centres = AABB3D_EMPTY,
                           .rescaling = 1,
                           .up = AXIS_UNSET,
                           .length_scale = number_or(options->scale, 1)};
    RowParser parser = {raw,
                        options,
                        progress,
                        .scale = number_or(options->scale, 1),
                        .is_ordered = true,
                        .reads_ahead = threads > 1,
                        .steps_rise = true};
    bool ok = file_series_list(paths, path_count, &raw->files, error) &&
              read_files(&parser, first, error);
    numpy_finish(&parser);
    ok = ok && finish_reading(raw, &parser, error);
    row_parser_free(&parser);
    return ok;
}
