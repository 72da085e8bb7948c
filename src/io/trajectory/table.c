// The CSV and TSV reader: a row for each body at each time, split at commas, semicolons, tabs, bars
// or spaces. It also reads TUM, KITTI and EuRoC pose files.
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/units.h"

// A few lines of numbers above a header may be a run's settings; more are data.
enum { MAX_NUMERIC_TITLES = 3 };

typedef struct {
    RowParser *parser;
    char delimiter;
    Bytes copy, joined; // a line that is tried with each delimiter; one that quotes have lengthened
    size_t first_block;
    bool has_open_quote;
} TableReader;

static size_t count_numbers(const StringViews *fields) {
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++)
        count +=
            decimal_is_number(sv_trim(fields->items[i])) || decimal_is_not_finite(fields->items[i]);
    return count;
}

// Spreadsheets pad rows with empty fields.
static void drop_padding(StringViews *fields, size_t min) {
    while (fields->count > min && !fields->items[fields->count - 1].length)
        fields->count--;
}

static bool split_copy(TableReader *table, StringView line, char delimiter) {
    table->copy.count = 0;
    ARRAY_RESERVE(table->copy, 1);
    bytes_append(&table->copy, line.at, line.length);
    return sv_split_quoted((StringView){(char *)table->copy.items, line.length}, delimiter,
                           &table->parser->fields);
}

static const char DELIMITERS[] = "\t;,| ";

// NumPy and gnuplot put the header in a comment.
static bool try_header(TableReader *table, StringView line) {
    RowParser *parser = table->parser;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        bool is_comment =
            line.length > 1 && (*line.at == '#' || *line.at == '%') && line.at[1] != *delimiter;
        is_comment |= line.length > 1 && *line.at == '#' && *delimiter == ' ';
        if (split_copy(table, sv_skip(line, is_comment), *delimiter) &&
            columns_look_like_header(&parser->fields, parser->options) &&
            2 * count_numbers(&parser->fields) < parser->fields.count) {
            drop_padding(&parser->fields, 0);
            table->delimiter = *delimiter;
            return true;
        }
    }
    return false;
}

static bool try_data(TableReader *table, StringView line, char *found) {
    for (const char *delimiter = DELIMITERS; *line.at != '#' && *delimiter; delimiter++) {
        *found = *delimiter;
        if (split_copy(table, line, *delimiter) && count_numbers(&table->parser->fields) >= 2 &&
            2 * count_numbers(&table->parser->fields) >= table->parser->fields.count / 2)
            return true;
    }
    return false;
}

static bool fail_no_header(const TableReader *table, Error *error) {
    if (table->parser->fields.count == 8 && count_numbers(&table->parser->fields) == 8)
        return FAIL(
            error,
            "the table has no header that names x and y, so list its columns; for a TUM pose file, "
            "that is --columns time,x,y,z,qx,qy,qz,qw");
    return FAIL(error,
                "not a scene, keyframes or a trajectory that topple knows. A table needs a row for "
                "each body at each time, and a header such as time,id,x,y,z; if it has none, list "
                "its columns with --columns "
                "time,id,x,y,z, and if it has other names, give them as --columns x=NAME,y=NAME");
}

// A row of units, as loggers write under the header.
static bool take_units(TableReader *table, Error *error) {
    const StringViews *fields = &table->parser->fields;
    Columns *columns = &table->parser->columns;
    for (size_t i = 0; i < fields->count && i < columns->headings.count; i++) {
        StringView unit = fields->items[i];
        if (unit.length >= 2 && (*unit.at == '(' || *unit.at == '['))
            unit = (StringView){unit.at + 1, unit.length - 2};
        columns_set_default_unit(&columns->headings.items[i], unit);
    }
    return columns_resolve_units(columns, error);
}

// With the columns listed, the table starts at its first row of numbers.
static bool find_listed_start(TableReader *table, Error *error) {
    LineReader *reader = table->parser->reader;
    for (StringView line;
         reader->line <= MAX_TITLE_LINES && line_reader_next_nonblank(reader, &line);) {
        if (try_data(table, line, &table->delimiter)) {
            drop_padding(&table->parser->fields, columns_listed(table->parser->options));
            line_reader_unread(reader);
            return row_parser_set_columns(table->parser, error);
        }
    }
    return FAIL(error, "there are no rows of numbers");
}

// After what seems a header. If not, it leaves the line split as that header is.
static bool starts_rows(TableReader *table, StringView line) {
    char delimiter;
    return try_data(table, line, &delimiter) || !split_copy(table, line, table->delimiter) ||
           (table->delimiter != ' ' && count_numbers(&table->parser->fields));
}

// The header that a row of a standard pose file implies, or NULL. KITTI's has a 3 x 4 matrix. TUM's
// has a Unix time, a position and a quaternion; with another time it could be anything.
// With commas it could also be EuRoC's, whose quaternion has another order.
static const char *pose_file_header(const StringViews *fields, char delimiter,
                                    const char **layout) {
    double n[12];
    if (fields->count != 8 && fields->count != 12)
        return NULL;
    for (size_t i = 0; i < fields->count; i++)
        if (!decimal_read(fields->items[i], &n[i], &(char){0}))
            return NULL;
    if (fields->count == 12 &&
        rotation_from_matrix((double[]){n[0], n[1], n[2], n[4], n[5], n[6], n[8], n[9], n[10]},
                             &(Quat){0})) {
        *layout = "KITTI";
        return "r11 r12 r13 x r21 r22 r23 y r31 r32 r33 z";
    }
    Quat rotation = {n[7], n[4], n[5], n[6]};
    if (fields->count != 8 || delimiter == ',' || unix_time_unit(n[0]) == 0 ||
        fabs(quat_dot(rotation, rotation) - 1) > 0.01)
        return NULL;
    *layout = "TUM";
    return "timestamp x y z qx qy qz qw";
}

static bool use_header(TableReader *table, const char *header, Error *error) {
    char *names = text_format("%s", header);
    sv_split(sv_from(names), &table->parser->fields);
    bool ok = row_parser_set_columns(table->parser, error);
    table->parser->fields.count = 0;
    free(names);
    return ok;
}

// A title may look like a header, so the last one before the data counts.
static bool find_header(TableReader *table, Error *error) {
    RowParser *parser = table->parser;
    LineReader *reader = parser->reader;
    long header_line = 0;
    bool is_good = false;
    int numeric_titles = 0;
    for (StringView line; line_reader_next(reader, &line);) {
        char delimiter;
        if (!sv_trim(line).length)
            continue;
        if ((!is_good || table->delimiter == ' ' || *line.at != '#') && try_header(table, line)) {
            header_line = reader->line;
            is_good = row_parser_set_columns(parser, error);
            parser->header.count *= is_good;
        } else if (!header_line) {
            bool is_data = try_data(table, line, &delimiter);
            const char *header =
                is_data && !numeric_titles
                    ? pose_file_header(&parser->fields, delimiter, &parser->raw->layout)
                    : NULL;
            if (header) {
                table->delimiter = delimiter;
                line_reader_unread(reader);
                return use_header(table, header, error);
            }
            numeric_titles += is_data;
            if (numeric_titles > MAX_NUMERIC_TITLES || reader->line > MAX_TITLE_LINES)
                break;
        } else if (starts_rows(table, line)) {
            line_reader_unread(reader);
            break;
        } else if (is_good && *line.at != '#' &&
                   parser->fields.count >= parser->columns.headings.count &&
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

// A quoted field may hold line ends, which become spaces.
static bool split_row(TableReader *table, StringView line, Error *error) {
    RowParser *parser = table->parser;
    if (!memchr(line.at, '"', line.length))
        return sv_split_quoted(line, table->delimiter, &parser->fields);
    Bytes *joined = &table->joined;
    joined->count = 0;
    long first_line = parser->reader->line;
    for (bool may_close = true;; may_close = memchr(line.at, '"', line.length)) {
        bytes_append(joined, line.at, line.length);
        if (may_close &&
            split_copy(table, (StringView){(char *)joined->items, joined->count}, table->delimiter))
            return true;
        table->has_open_quote = parser->reader->unterminated && parser->reader->line == first_line;
        if (joined->count > MAX_LINE_BYTES || parser->reader->line - first_line > MAX_TITLE_LINES ||
            !line_reader_next(parser->reader, &line)) {
            parser->reader->line = first_line;
            return table->has_open_quote || FAIL(error, "a quote is never closed");
        }
        ARRAY_PUSH(*joined, ' ');
    }
}

// Such as #N/A, #DIV/0! or #WERT!, which are not the start of a comment.
static bool is_spreadsheet_error(StringView field) {
    return sv_index_in(field, "#N/A|#NV|#N/D|#N/B") >= 0 || field.at[field.length - 1] == '!' ||
           field.at[field.length - 1] == '?' ||
           (field.length > 3 && field.at[field.length - 1] == '#');
}

// Blank rows, comments, and the header again where files were joined.
static bool is_skipped(const TableReader *table) {
    const StringViews *fields = &table->parser->fields;
    const Columns *columns = &table->parser->columns;
    size_t filled = 0;
    while (filled < fields->count && !fields->items[filled].length)
        filled++;
    if (filled == fields->count)
        return true;
    if (!filled && *fields->items[0].at == '#') {
        Role role = columns->headings.items[0].role;
        return fields->count != columns->headings.count || count_numbers(fields) < 2 ||
               (role != ROLE_ID && role != ROLE_COLOR && role != ROLE_TYPE &&
                !is_spreadsheet_error(fields->items[0]));
    }
    size_t x = (size_t)columns->of[ROLE_X];
    if (x >= fields->count || !fields->items[x].length || (*fields->items[x].at | 0x20) < 'a' ||
        fields->count != columns->headings.count)
        return false;
    const char *header = (const char *)table->parser->header.items;
    for (size_t i = 0, at = 0; i < fields->count; at += fields->items[i++].length + 1)
        if (at + fields->items[i].length >= table->parser->header.count ||
            strncasecmp(header + at, fields->items[i].at, fields->items[i].length) != 0 ||
            header[at + fields->items[i].length] != '\n')
            return false;
    return true;
}

static bool read_clock(RowParser *parser, Role role, double *clock, Error *error) {
    int column = parser->columns.of[role];
    return column < 0 ||
           row_parser_read_number(parser, parser->fields.items[column],
                                  parser->columns.headings.items[column].name, clock, error);
}

static double seconds_per_unit(const Columns *columns) {
    return columns_have(columns, ROLE_TIME) ? columns_heading(columns, ROLE_TIME)->factor : 1;
}

// With no id and no clock, a table of matrices is one body's path.
static bool has_pose_per_row(const RowParser *parser) {
    const Columns *columns = &parser->columns;
    return columns_have(columns, ROLE_R11) && !columns_have(columns, ROLE_ID) &&
           !columns_have(columns, ROLE_TIME) && !columns_have(columns, ROLE_STEP);
}

static bool begin_block_if_new(TableReader *table, Error *error) {
    RowParser *parser = table->parser;
    const RawTrajectory *raw = parser->raw;
    double time = NAN,
           step = has_pose_per_row(parser) ? (double)raw->blocks.count : parser->file_number;
    if (!read_clock(parser, ROLE_TIME, &time, error) ||
        !read_clock(parser, ROLE_STEP, &step, error))
        return false;
    time *= seconds_per_unit(&parser->columns);
    if (raw->blocks.count > table->first_block) {
        const RowBlock *latest = &raw->blocks.items[raw->blocks.count - 1];
        if (isnan(time) ? !(step < latest->step || step > latest->step) : time == latest->time)
            return true;
        if (columns_have(&parser->columns, ROLE_STEP) && step == latest->step &&
            parser->columns.headings.items[parser->columns.of[ROLE_TIME]].name[1] == '\0')
            return FAIL(
                error,
                "\"t\" changes within one step, so it is not the time; add --columns value=t");
    }
    if (raw->blocks.count) {
        const RowBlock *latest = &raw->blocks.items[raw->blocks.count - 1];
        parser->is_ordered &= isnan(time) ? !(step <= latest->step) : time > latest->time;
        parser->steps_rise &= step > latest->step;
    }
    return row_parser_begin_block(parser, time, step, NULL, error);
}

// A row that is cut may have been the next snapshot's first. Then the one above is as full as ever.
static bool truncate_at_row(TableReader *table) {
    RowParser *parser = table->parser;
    const RawTrajectory *raw = parser->raw;
    size_t count = raw->blocks.count;
    if (count == table->first_block || !parser->is_ordered)
        return row_parser_mark_truncated(parser, false);
    const RowBlock *latest = &raw->blocks.items[count - 1];
    bool is_timed = columns_have(&parser->columns, ROLE_TIME);
    int column = parser->columns.of[is_timed ? ROLE_TIME : ROLE_STEP];
    double clock;
    if (column < 0)
        return row_parser_mark_truncated(parser, !has_pose_per_row(parser));
    if ((size_t)column + 1 < parser->fields.count &&
        decimal_read(parser->fields.items[column], &clock, &(char){0}))
        return row_parser_mark_truncated(
            parser, is_timed ? clock * seconds_per_unit(&parser->columns) == latest->time
                             : clock == latest->step);
    return row_parser_mark_truncated(parser, count == 1 || latest->rows < latest[-1].rows);
}

static bool read_rows(TableReader *table, Error *error) {
    RowParser *parser = table->parser;
    size_t columns = parser->columns.headings.count;
    for (StringView line; line_reader_next(parser->reader, &line);) {
        bool is_comment = line.length > 1 && line.at[0] == '#' && line.at[1] == ' ';
        if (!is_comment && !split_row(table, line, error))
            return false;
        drop_padding(&parser->fields, columns);
        if (!table->has_open_quote && (is_comment || is_skipped(table)))
            continue;
        if (table->has_open_quote || row_parser_row_is_truncated(parser))
            return truncate_at_row(table);
        if (parser->fields.count != columns) {
            bool is_doubled =
                parser->fields.count > columns && table->delimiter == ',' && !parser->point_line;
            return FAIL(error, "a ragged row: it has %zu cells, but there are %zu columns%s",
                        parser->fields.count, columns,
                        is_doubled ? ". With decimal commas, put semicolons between the cells"
                                   : "");
        }
        if (!begin_block_if_new(table, error))
            return false;

        row_parser_warn_if_unterminated(parser);
        if (!row_parser_add_row(parser, error))
            return false;
    }
    parser->fields.count = 0;
    return !parser->reader->cut || truncate_at_row(table);
}

bool table_read(RowParser *parser, Error *error) {
    TableReader table = {parser, .first_block = parser->raw->blocks.count};
    bool ok = (columns_listed(parser->options) ? find_listed_start : find_header)(&table, error) &&
              read_rows(&table, error);
    RawTrajectory *raw = parser->raw;
    const Columns *columns = &parser->columns;
    raw->time_unit = columns->time_unit;
    raw->length_unit = columns->length_unit;
    raw->has_speed_unit = columns->has_speed_unit;
    raw->counts_frames =
        ok && (!columns_have(columns, ROLE_STEP) ||
               sv_starts_with(sv_from(columns_heading(columns, ROLE_STEP)->name), "frame"));
    parser->comma_is_decimal |= table.delimiter == ';' || table.delimiter == ' ';
    // In a series with no times, a file with no rows is an empty snapshot.
    if (ok && parser->raw->blocks.count == table.first_block && !parser->raw->truncated &&
        !columns_have(&parser->columns, ROLE_TIME) && !columns_have(&parser->columns, ROLE_STEP))
        ok = row_parser_begin_block(parser, NAN, parser->file_number, NULL, error);
    free(table.copy.items);
    free(table.joined.items);
    return ok;
}
