// The CSV and TSV reader: a row for each body at each time, split at commas, semicolons, tabs, bars
// or spaces. It also reads TUM, KITTI and EuRoC pose files.
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/table_reader.h"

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
        if (may_close && table_split_copy(table, (StringView){(char *)joined->items, joined->count},
                                          table->delimiter))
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
        return fields->count != columns->headings.count || fields_count_numbers(fields) < 2 ||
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
    row_parser_note_order(parser, time, step);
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
        fields_drop_padding(&parser->fields, columns);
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

// With no clock, each line is a snapshot.
static bool add_wide_row(TableReader *table, Error *error) {
    RowParser *parser = table->parser;
    bool has_clock =
        columns_have(&parser->columns, ROLE_TIME) || columns_have(&parser->columns, ROLE_STEP);
    ARRAY_COPY(table->wide.cells, parser->fields);
    wide_table_row(&table->wide, 0, &parser->fields);
    row_parser_warn_if_unterminated(parser);
    bool ok = has_clock ? begin_block_if_new(table, error)
                        : row_parser_begin_block(parser, NAN, (double)parser->raw->blocks.count,
                                                 NULL, error);
    for (size_t body = 0; ok && body < table->wide.bodies.count; body++)
        ok = !wide_table_row(&table->wide, body, &parser->fields) ||
             row_parser_add_row(parser, error) ||
             FAIL_PREFIXED(error, "%s: ", table->wide.bodies.items[body]);
    return ok;
}

static bool read_wide_rows(TableReader *table, Error *error) {
    RowParser *parser = table->parser;
    size_t width = table->wide.width;
    for (StringView line; line_reader_next_nonblank(parser->reader, &line);) {
        if (sv_starts_with(line, "# "))
            continue;
        if (!split_row(table, line, error))
            return false;
        if (*line.at == '#' && !is_spreadsheet_error(parser->fields.items[0]))
            continue;
        fields_drop_padding(&parser->fields, width);
        if (table->has_open_quote ||
            (parser->reader->unterminated && (parser->reader->cut || parser->fields.count < width)))
            return row_parser_mark_truncated(parser, false);
        if (!fields_count_numbers(&parser->fields)) // it is blank, or the header again
            continue;
        if (parser->fields.count != width)
            return FAIL(error, "a ragged row: it has %zu cells, but there are %zu columns",
                        parser->fields.count, width);
        if (!add_wide_row(table, error))
            return false;
    }
    return true;
}

bool table_read(RowParser *parser, Error *error) {
    TableReader table = {parser, .first_block = parser->raw->blocks.count};
    bool ok = table_find_start(&table, error) &&
              (table.wide.width ? read_wide_rows : read_rows)(&table, error);
    RawTrajectory *raw = parser->raw;
    const Columns *columns = &parser->columns;
    raw->is_wide = table.wide.width > 0;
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
    wide_table_free(&table.wide);
    free(table.copy.items);
    free(table.joined.items);
    return ok;
}
