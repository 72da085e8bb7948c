// Tables with a row for each body at each time, split at commas, semicolons, tabs, bars or spaces.
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/units.h"

// A few lines of numbers above a header may be a run's settings; more are data.
enum { MAX_NUMERIC_TITLES = 3 };

typedef struct {
    Intake *intake;
    char delimiter;
    Bytes copy, joined; // a line that is tried with each delimiter; one that quotes have lengthened
    size_t first_stretch;
    bool has_open_quote;
} Table;

static size_t count_numbers(const WordList *cells) {
    size_t count = 0;
    for (size_t i = 0; i < cells->count; i++)
        count +=
            decimal_is_number(word_trim(cells->items[i])) || decimal_is_not_finite(cells->items[i]);
    return count;
}

// Spreadsheets pad rows with empty cells.
static void drop_padding(WordList *cells, size_t least) {
    while (cells->count > least && !cells->items[cells->count - 1].length)
        cells->count--;
}

static bool split_copy(Table *table, StringView line, char delimiter) {
    table->copy.count = 0;
    ARRAY_RESERVE(table->copy, 1);
    bytes_append(&table->copy, line.at, line.length);
    return words_split_quoted((StringView){(char *)table->copy.items, line.length}, delimiter,
                              &table->intake->cells);
}

static const char DELIMITERS[] = "\t;,| ";

// NumPy and gnuplot put the header in a comment.
static bool try_header(Table *table, StringView line) {
    Intake *intake = table->intake;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        bool is_comment =
            line.length > 1 && (*line.at == '#' || *line.at == '%') && line.at[1] != *delimiter;
        is_comment |= line.length > 1 && *line.at == '#' && *delimiter == ' ';
        if (split_copy(table, word_after(line, is_comment), *delimiter) &&
            columns_suit_header(&intake->cells, intake->options) &&
            2 * count_numbers(&intake->cells) < intake->cells.count) {
            drop_padding(&intake->cells, 0);
            table->delimiter = *delimiter;
            return true;
        }
    }
    return false;
}

static bool try_data(Table *table, StringView line, char *found) {
    for (const char *delimiter = DELIMITERS; *line.at != '#' && *delimiter; delimiter++) {
        *found = *delimiter;
        if (split_copy(table, line, *delimiter) && count_numbers(&table->intake->cells) >= 2 &&
            2 * count_numbers(&table->intake->cells) >= table->intake->cells.count / 2)
            return true;
    }
    return false;
}

static bool fail_no_header(const Table *table, Error *error) {
    if (table->intake->cells.count == 8 && count_numbers(&table->intake->cells) == 8)
        return FAIL(error, "the table has no header, so list its columns; for a TUM pose file, "
                           "that is --columns time,x,y,z,qx,qy,qz,qw");
    return FAIL(error,
                "not a scene, keyframes or a trajectory that topple knows. A table needs a row for "
                "each body at each time, and a header such as time,id,x,y,z; if it has none, list "
                "its columns with --columns "
                "time,id,x,y,z, and if it has other names, give them as --columns x=NAME,y=NAME");
}

// A row of units, as loggers write under the header.
static bool take_units(Table *table, Error *error) {
    const WordList *cells = &table->intake->cells;
    Columns *columns = &table->intake->columns;
    for (size_t i = 0; i < cells->count && i < columns->headings.count; i++) {
        StringView unit = cells->items[i];
        if (unit.length >= 2 && (*unit.at == '(' || *unit.at == '['))
            unit = (StringView){unit.at + 1, unit.length - 2};
        heading_offer_unit(&columns->headings.items[i], unit);
    }
    return columns_settle_units(columns, error);
}

// With the columns listed, the table starts at its first row of numbers.
static bool find_listed_start(Table *table, Error *error) {
    LineReader *reader = table->intake->reader;
    for (StringView line;
         reader->line <= MAX_TITLE_LINES && line_reader_next_filled(reader, &line);) {
        if (try_data(table, line, &table->delimiter)) {
            drop_padding(&table->intake->cells, columns_listed(table->intake->options));
            line_reader_put_back(reader);
            return intake_set_columns(table->intake, error);
        }
    }
    return FAIL(error, "there are no rows of numbers");
}

// After what seems a header. If not, it leaves the line split as that header is.
static bool starts_rows(Table *table, StringView line) {
    char delimiter;
    return try_data(table, line, &delimiter) || !split_copy(table, line, table->delimiter) ||
           (table->delimiter != ' ' && count_numbers(&table->intake->cells));
}

// The header that a row of a standard pose file implies, or NULL. KITTI's has a 3 x 4 matrix. TUM's
// has a Unix time, a position and a quaternion; with another time it could be anything.
static const char *pose_file_header(const WordList *cells, const char **layout) {
    double n[12];
    if (cells->count != 8 && cells->count != 12)
        return NULL;
    for (size_t i = 0; i < cells->count; i++)
        if (!decimal_read(cells->items[i], &n[i], &(char){0}))
            return NULL;
    if (cells->count == 12 &&
        rotation_from_matrix((double[]){n[0], n[1], n[2], n[4], n[5], n[6], n[8], n[9], n[10]},
                             &(Quat){0})) {
        *layout = "KITTI";
        return "r11 r12 r13 x r21 r22 r23 y r31 r32 r33 z";
    }
    Quat rotation = {n[7], n[4], n[5], n[6]};
    if (cells->count != 8 || unix_time_unit(n[0]) == 0 ||
        fabs(quat_dot(rotation, rotation) - 1) > 0.01)
        return NULL;
    *layout = "TUM";
    return "timestamp x y z qx qy qz qw";
}

static bool use_header(Table *table, const char *header, Error *error) {
    char *names = text_format("%s", header);
    words_split(word_of(names), &table->intake->cells);
    bool ok = intake_set_columns(table->intake, error);
    table->intake->cells.count = 0;
    free(names);
    return ok;
}

// A title may look like a header, so the last one before the data counts.
static bool find_header(Table *table, Error *error) {
    Intake *intake = table->intake;
    LineReader *reader = intake->reader;
    long header_line = 0;
    bool is_good = false;
    int numeric_titles = 0;
    for (StringView line; line_reader_next(reader, &line);) {
        char delimiter;
        if (!word_trim(line).length)
            continue;
        if ((!is_good || table->delimiter == ' ' || *line.at != '#') && try_header(table, line)) {
            header_line = reader->line;
            is_good = intake_set_columns(intake, error);
            intake->header.count *= is_good;
        } else if (!header_line) {
            bool is_data = try_data(table, line, &delimiter);
            const char *header = is_data && delimiter != ',' && !numeric_titles
                                     ? pose_file_header(&intake->cells, &intake->recording->layout)
                                     : NULL;
            if (header) {
                table->delimiter = delimiter;
                line_reader_put_back(reader);
                return use_header(table, header, error);
            }
            numeric_titles += is_data;
            if (numeric_titles > MAX_NUMERIC_TITLES || reader->line > MAX_TITLE_LINES)
                break;
        } else if (starts_rows(table, line)) {
            line_reader_put_back(reader);
            break;
        } else if (is_good && *line.at != '#' &&
                   intake->cells.count >= intake->columns.headings.count &&
                   !take_units(table, error)) {
            return false;
        }
    }
    if (!header_line && reader->line > MAX_TITLE_LINES)
        return FAIL(error,
                    "there is no header, such as time,id,x,y,z, within the limit of %d lines",
                    MAX_TITLE_LINES);
    if (!is_good)
        reader->line = header_line ? header_line : 0;
    return is_good || (!header_line && fail_no_header(table, error));
}

// A quoted cell may hold line ends, which become spaces.
static bool split_row(Table *table, StringView line, Error *error) {
    Intake *intake = table->intake;
    if (!memchr(line.at, '"', line.length))
        return words_split_quoted(line, table->delimiter, &intake->cells);
    Bytes *joined = &table->joined;
    joined->count = 0;
    long first_line = intake->reader->line;
    for (bool may_close = true;; may_close = memchr(line.at, '"', line.length)) {
        bytes_append(joined, line.at, line.length);
        if (may_close &&
            split_copy(table, (StringView){(char *)joined->items, joined->count}, table->delimiter))
            return true;
        table->has_open_quote = intake->reader->unterminated && intake->reader->line == first_line;
        if (joined->count > MAX_LINE_BYTES || intake->reader->line - first_line > MAX_TITLE_LINES ||
            !line_reader_next(intake->reader, &line)) {
            intake->reader->line = first_line;
            return table->has_open_quote || FAIL(error, "a quote is never closed");
        }
        ARRAY_PUSH(*joined, ' ');
    }
}

// Such as #N/A, #DIV/0! or #WERT!, which are not the start of a comment.
static bool is_spreadsheet_error(StringView cell) {
    return word_rank(cell, "#N/A|#NV|#N/D|#N/B") >= 0 || cell.at[cell.length - 1] == '!' ||
           cell.at[cell.length - 1] == '?' || (cell.length > 3 && cell.at[cell.length - 1] == '#');
}

// Blank rows, comments, and the header again where files were joined.
static bool is_skipped(const Table *table) {
    const WordList *cells = &table->intake->cells;
    const Columns *columns = &table->intake->columns;
    size_t filled = 0;
    while (filled < cells->count && !cells->items[filled].length)
        filled++;
    if (filled == cells->count)
        return true;
    if (!filled && *cells->items[0].at == '#') {
        Role role = columns->headings.items[0].role;
        return cells->count != columns->headings.count || count_numbers(cells) < 2 ||
               (role != ROLE_ID && role != ROLE_COLOR && role != ROLE_TYPE &&
                !is_spreadsheet_error(cells->items[0]));
    }
    size_t x = (size_t)columns->of[ROLE_X];
    if (x >= cells->count || !cells->items[x].length || (*cells->items[x].at | 0x20) < 'a' ||
        cells->count != columns->headings.count)
        return false;
    const char *header = (const char *)table->intake->header.items;
    for (size_t i = 0, at = 0; i < cells->count; at += cells->items[i++].length + 1)
        if (at + cells->items[i].length >= table->intake->header.count ||
            strncasecmp(header + at, cells->items[i].at, cells->items[i].length) != 0 ||
            header[at + cells->items[i].length] != '\n')
            return false;
    return true;
}

static bool read_clock(Intake *intake, Role role, double *clock, Error *error) {
    int column = intake->columns.of[role];
    return column < 0 || intake_number(intake, intake->cells.items[column],
                                       intake->columns.headings.items[column].name, clock, error);
}

static double seconds_per_unit(const Columns *columns) {
    return columns_have(columns, ROLE_TIME) ? columns_heading(columns, ROLE_TIME)->factor : 1;
}

// With no id and no clock, a table of matrices is one body's path.
static bool has_pose_per_row(const Intake *intake) {
    const Columns *columns = &intake->columns;
    return columns_have(columns, ROLE_R11) && !columns_have(columns, ROLE_ID) &&
           !columns_have(columns, ROLE_TIME) && !columns_have(columns, ROLE_STEP);
}

static bool begin_stretch_if_new(Table *table, Error *error) {
    Intake *intake = table->intake;
    const RawTrajectory *recording = intake->recording;
    double time = NAN, step = has_pose_per_row(intake) ? (double)recording->stretches.count
                                                       : intake->file_number;
    if (!read_clock(intake, ROLE_TIME, &time, error) ||
        !read_clock(intake, ROLE_STEP, &step, error))
        return false;
    time *= seconds_per_unit(&intake->columns);
    if (recording->stretches.count > table->first_stretch) {
        const Stretch *latest = &recording->stretches.items[recording->stretches.count - 1];
        if (isnan(time) ? !(step < latest->step || step > latest->step) : time == latest->time)
            return true;
        if (columns_have(&intake->columns, ROLE_STEP) && step == latest->step &&
            intake->columns.headings.items[intake->columns.of[ROLE_TIME]].name[1] == '\0')
            return FAIL(
                error,
                "\"t\" changes within one step, so it is not the time; add --columns value=t");
    }
    if (recording->stretches.count) {
        const Stretch *latest = &recording->stretches.items[recording->stretches.count - 1];
        intake->is_ordered &= isnan(time) ? !(step <= latest->step) : time > latest->time;
        intake->steps_rise &= step > latest->step;
    }
    return intake_begin(intake, time, step, NULL, error);
}

// A row that is cut may have been the next snapshot's first. Then the one above is as full as ever.
static bool cut_at_row(Table *table) {
    Intake *intake = table->intake;
    const RawTrajectory *recording = intake->recording;
    size_t count = recording->stretches.count;
    if (count == table->first_stretch || !intake->is_ordered)
        return intake_cut(intake, false);
    const Stretch *latest = &recording->stretches.items[count - 1];
    bool is_timed = columns_have(&intake->columns, ROLE_TIME);
    int column = intake->columns.of[is_timed ? ROLE_TIME : ROLE_STEP];
    double clock;
    if (column < 0)
        return intake_cut(intake, !has_pose_per_row(intake));
    if ((size_t)column + 1 < intake->cells.count &&
        decimal_read(intake->cells.items[column], &clock, &(char){0}))
        return intake_cut(intake, is_timed
                                      ? clock * seconds_per_unit(&intake->columns) == latest->time
                                      : clock == latest->step);
    return intake_cut(intake, count == 1 || latest->rows < latest[-1].rows);
}

static bool read_rows(Table *table, Error *error) {
    Intake *intake = table->intake;
    size_t columns = intake->columns.headings.count;
    for (StringView line; line_reader_next(intake->reader, &line);) {
        bool is_comment = line.length > 1 && line.at[0] == '#' && line.at[1] == ' ';
        if (!is_comment && !split_row(table, line, error))
            return false;
        drop_padding(&intake->cells, columns);
        if (!table->has_open_quote && (is_comment || is_skipped(table)))
            continue;
        if (table->has_open_quote || intake_row_is_cut(intake))
            return cut_at_row(table);
        if (intake->cells.count != columns) {
            bool is_doubled =
                intake->cells.count > columns && table->delimiter == ',' && !intake->point_line;
            return FAIL(error, "a ragged row: it has %zu cells, but there are %zu columns%s",
                        intake->cells.count, columns,
                        is_doubled ? ". With decimal commas, put semicolons between the cells"
                                   : "");
        }
        if (!begin_stretch_if_new(table, error))
            return false;

        intake_warn_of_last_cell(intake);
        if (!intake_row(intake, error))
            return false;
    }
    intake->cells.count = 0;
    return !intake->reader->cut || cut_at_row(table);
}

bool table_read(Intake *intake, Error *error) {
    Table table = {intake, .first_stretch = intake->recording->stretches.count};
    bool ok = (columns_listed(intake->options) ? find_listed_start : find_header)(&table, error) &&
              read_rows(&table, error);
    RawTrajectory *recording = intake->recording;
    const Columns *columns = &intake->columns;
    recording->time_unit = columns->time_unit;
    recording->length_unit = columns->length_unit;
    recording->has_speed_unit = columns->has_speed_unit;
    recording->counts_frames =
        ok && (!columns_have(columns, ROLE_STEP) ||
               word_starts(word_of(columns_heading(columns, ROLE_STEP)->name), "frame"));
    intake->comma_is_decimal |= table.delimiter == ';' || table.delimiter == ' ';
    // In a series with no times, a file with no rows is an empty snapshot.
    if (ok && intake->recording->stretches.count == table.first_stretch &&
        !intake->recording->cut_short && !columns_have(&intake->columns, ROLE_TIME) &&
        !columns_have(&intake->columns, ROLE_STEP))
        ok = intake_begin(intake, NAN, intake->file_number, NULL, error);
    free(table.copy.items);
    free(table.joined.items);
    return ok;
}
