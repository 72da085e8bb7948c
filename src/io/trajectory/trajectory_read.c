// From files to a RawTrajectory: each is handed to its format's reader, and the rows are then
// grouped into snapshots.
#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/file_series.h"
#include "io/trajectory/other_formats.h"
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
        StringView line = word_trim((StringView){rest.at, length});
        rest = word_after(rest, length + (end != NULL));
        if (word_starts(line, "ITEM:"))
            return FORMAT_LAMMPS;
        if (is_first && decimal_read_count(line, &(uint64_t){0}) &&
            !path_has_extension(reader->name, ".csv") && !path_has_extension(reader->name, ".tsv"))
            return FORMAT_XYZ;
        is_first &= !line.length || *line.at == '#';
    }
    return strcasestr(path_extension(reader->name), "xyz") ? FORMAT_XYZ : FORMAT_CSV;
}

static bool blame(const LineReader *reader, Error *error) {
    if (reader->failed)
        return FAIL(error, "%s", reader->error.message);
    return reader->line ? FAIL_WITHIN(error, "%s:%ld: ", reader->name, reader->line)
                        : FAIL_WITHIN(error, "%s: ", reader->name);
}

static bool read_file(Intake *intake, Error *error) {
    static bool (*const readers[])(Intake *, Error *) = {
        [FORMAT_LAMMPS] = lammps_read, [FORMAT_XYZ] = xyz_read, [FORMAT_CSV] = table_read};
    RawTrajectory *recording = intake->recording;
    LineReader *reader = intake->reader;
    bool is_last = intake->file + 1 == recording->files.count;
    if (!line_reader_peek(reader).length) // a job that is killed may leave its newest file so
        return intake->file && is_last ? intake_cut(intake, false)
                                       : FAIL(error, "%s: the file is empty", reader->name);
    bool is_guessed = recording->format == FORMAT_LEFT_OUT;
    if (is_guessed)
        recording->format = guess_format(reader);
    if (is_guessed && recording->format == FORMAT_CSV && !intake->options->columns &&
        !other_formats_check(reader, error))
        return false;
    size_t before = recording->stretches.count;
    if (!readers[recording->format](intake, error) || reader->failed)
        return blame(reader, error) ||
               (is_guessed && !recording->store.rows && other_formats_explain(reader, error));
    recording->cut_short |= reader->cut;
    if (recording->cut_short && !is_last)
        return FAIL(error, "%s: the file is cut short, but is not the last of its series",
                    reader->name);
    if (recording->cut_short && recording->stretches.count)
        progress_warn(intake->progress, WARNING_SHORT_RESULT,
                      "%s:%ld: the file is cut short%s; using the whole snapshots before that",
                      reader->name, reader->line,
                      reader->unterminated && !reader->cut ? ", or lacks its last line end" : "");
    return recording->stretches.count > before || recording->cut_short ||
           recording->format == FORMAT_CSV ||
           FAIL(error, "%s: there is no snapshot in it", reader->name);
}

static bool read_files(Intake *intake, LineReader *first, Error *error) {
    const Texts *files = &intake->recording->files;
    bool ok = true;
    for (uint32_t i = 0; ok && i < files->count; i++) {
        LineReader own = {0};
        intake->reader = first && files->count == 1 ? first : &own;
        file_guard_add_input(files->items[i]);
        intake->file = i;
        intake->file_number = file_series_number(files, i);
        bool was_cut = intake->recording->cut_short;
        ok = (intake->reader == first ||
              line_reader_open(&own, files->items[i],
                               files->count > 1 ? &(Progress){0} : intake->progress, error)) &&
             read_file(intake, error) &&
             (files->count == 1 ||
              progress_update(intake->progress, "reading files", i + 1, (long)files->count, error));
        if (ok && !was_cut && intake->recording->cut_short && !intake->reader->line)
            progress_warn(intake->progress, WARNING_SHORT_RESULT,
                          "%s: the file is empty, so the series is cut short before it",
                          files->items[i]);
        line_reader_close(&own);
    }
    intake->reader = NULL;
    return ok;
}

static double clock_of(const Stretch *stretch) { return number_or(stretch->time, stretch->step); }

static int compare_stretches(const void *first, const void *second) {
    const Stretch *a = first, *b = second;
    return clock_of(a) != clock_of(b)
               ? (clock_of(a) > clock_of(b) ? 1 : -1)
               : (a->first_row > b->first_row) - (a->first_row < b->first_row);
}

static void group_snapshots(RawTrajectory *recording, bool is_ordered) {
    Stretch *stretches = recording->stretches.items;
    if (!is_ordered)
        qsort(stretches, recording->stretches.count, sizeof *stretches, compare_stretches);
    for (uint32_t i = 0; i < recording->stretches.count; i++)
        if (is_ordered || !i || clock_of(&stretches[i]) != clock_of(&stretches[i - 1]))
            ARRAY_PUSH(recording->snapshots, i);
    ARRAY_PUSH(recording->snapshots, (uint32_t)recording->stretches.count);
}

static bool fail_twice(const RawTrajectory *recording, size_t body, const Stretch *first,
                       const Stretch *second, Error *error) {
    return FAIL(
        error,
        "%s:%ld: duplicate id \"%s\" at %s %.15g: the rows from here on have it, and so do those "
        "from %s:%ld. If the clock starts again, number the snapshots in a column of their own, "
        "and add --columns ignore=time",
        recording_file(recording, second), second->line, recording->ids.names.items[body].text,
        isnan(first->time) ? "step" : "time", clock_of(first), recording_file(recording, first),
        first->line);
}

// Within one stretch, the intake has found any already.
static bool check_no_duplicates(RawTrajectory *recording, Error *error) {
    if (!columns_have(&recording->columns, ROLE_ID))
        return FAIL(error,
                    "%s: its rows are not in the order of time, so it needs a column of ids; "
                    "name it with --columns id=COLUMN",
                    recording->name);
    Rows rows = {0};
    bool ok = true;
    for (size_t body = 0; body < recording->tracks.count; body++)
        recording->last_seen.items[body] = 0;
    for (size_t k = 0; ok && k < recording_length(recording); k++) {
        ok = recording_load(recording, k, &rows, error);
        const double *row = rows.items;
        uint32_t start = recording->snapshots.items[k];
        for (uint32_t s = start; ok && s < recording->snapshots.items[k + 1]; s++) {
            const Stretch *stretches = recording->stretches.items;
            for (uint32_t i = 0; ok && i < stretches[s].rows; i++, row += recording->store.width) {
                uint32_t *seen = &recording->last_seen.items[(size_t)*row];
                ok = *seen <= start || fail_twice(recording, (size_t)*row, &stretches[*seen - 1],
                                                  &stretches[s], error);
                *seen = s + 1;
            }
        }
    }
    free(rows.items);
    return ok;
}

static bool finish(RawTrajectory *recording, const Intake *intake, Error *error) {
    if (!recording->tracks.count)
        return FAIL(error, "%s: %s", recording->name,
                    recording->cut_short
                        ? "cut short before the end of its first snapshot with any bodies"
                        : "it is empty: there are no bodies in it");
    if (intake->comma_line && !intake->saw_plain_comma && !intake->comma_is_decimal &&
        recording->format == FORMAT_CSV)
        return FAIL(error,
                    "%s:%ld: in numbers such as 1,234 the comma may be a decimal mark or may "
                    "separate thousands; save them with a decimal point and no separators",
                    recording->name, intake->comma_line);
    if (!intake->is_ordered && intake->steps_rise && columns_have(&recording->columns, ROLE_STEP) &&
        columns_have(&recording->columns, ROLE_TIME)) {
        const char *name = columns_heading(&recording->columns, ROLE_TIME)->name;
        return FAIL(error,
                    "%s: \"%s\" goes back while the steps go on, so the order of the rows is "
                    "unclear; if it is not the time, add --columns 'value=%s'",
                    recording->name, name, name);
    }
    group_snapshots(recording, intake->is_ordered);
    return row_store_seal(&recording->store, error) &&
           (intake->is_ordered || check_no_duplicates(recording, error)) &&
           resample_table(recording, error) &&
           (intake->options->periodic || periodic_infer_origin(recording, error));
}

bool recording_read(RawTrajectory *recording, const char *const *paths, size_t path_count,
                    LineReader *first, const Trajectory *options, const Progress *progress,
                    Error *error) {
    *recording =
        (RawTrajectory){.name = text_format("%s", first                      ? first->name
                                                  : strcmp(*paths, "-") == 0 ? "standard input"
                                                                             : *paths),
                        .format = options->format,
                        .centres = AABB3D_EMPTY,
                        .rescaling = 1,
                        .length_scale = number_or(options->scale, 1)};
    Intake intake = {recording,          options,
                     progress,           .scale = number_or(options->scale, 1),
                     .is_ordered = true, .steps_rise = true};
    bool ok = file_series_list(paths, path_count, &recording->files, error) &&
              read_files(&intake, first, error) && finish(recording, &intake, error);
    intake_free(&intake);
    return ok;
}
