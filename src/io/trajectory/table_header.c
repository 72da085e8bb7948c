// Finds a table's header and delimiter, or the standard that a pose file with no header follows.
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/table_reader.h"
#include "io/trajectory/units.h"

// A few lines of numbers above a header may be a run's settings; more are data.
enum { MAX_NUMERIC_TITLES = 3 };

size_t fields_count_numbers(const StringViews *fields) {
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++)
        count +=
            decimal_is_number(sv_trim(fields->items[i])) || decimal_is_not_finite(fields->items[i]);
    return count;
}

void fields_drop_padding(StringViews *fields, size_t min) {
    while (fields->count > min && !fields->items[fields->count - 1].length)
        fields->count--;
}

bool table_split_copy(TableReader *table, StringView line, char delimiter) {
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
        if (!table_split_copy(table, sv_skip(line, is_comment), *delimiter) ||
            2 * fields_count_numbers(&parser->fields) >= parser->fields.count)
            continue;
        fields_drop_padding(&parser->fields, 0);
        WideTable wide = {0};
        if (columns_look_like_header(&parser->fields, parser->options) ||
            wide_table_read_header(&wide, &parser->fields)) {
            wide_table_free(&table->wide);
            table->wide = wide;
            table->delimiter = *delimiter;
            return true;
        }
    }
    return false;
}

static bool try_data(TableReader *table, StringView line, char *found) {
    for (const char *delimiter = DELIMITERS; *line.at != '#' && *delimiter; delimiter++) {
        *found = *delimiter;
        if (table_split_copy(table, line, *delimiter) &&
            fields_count_numbers(&table->parser->fields) >= 2 &&
            2 * fields_count_numbers(&table->parser->fields) >= table->parser->fields.count / 2)
            return true;
    }
    return false;
}

static bool fail_no_header(const TableReader *table, Error *error) {
    if (table->parser->fields.count == 8 && fields_count_numbers(&table->parser->fields) == 8)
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
    if (table->wide.width) {
        ARRAY_COPY(table->wide.cells, *fields);
        if (!wide_table_units(&table->wide, &table->parser->fields))
            return FAIL(error, "the bodies' columns of one kind must share one unit");
    }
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
            fields_drop_padding(&table->parser->fields, columns_listed(table->parser->options));
            line_reader_unread(reader);
            return row_parser_set_columns(table->parser, error);
        }
    }
    return FAIL(error, "there are no rows of numbers");
}

// After what seems a header. If not, it leaves the line split as that header is.
static bool starts_rows(TableReader *table, StringView line) {
    char delimiter;
    return try_data(table, line, &delimiter) || !table_split_copy(table, line, table->delimiter) ||
           (table->delimiter != ' ' && fields_count_numbers(&table->parser->fields));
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
                   parser->fields.count >=
                       (table->wide.width ? table->wide.width : parser->columns.headings.count) &&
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

bool table_find_start(TableReader *table, Error *error) {
    return (columns_listed(table->parser->options) ? find_listed_start : find_header)(table, error);
}
