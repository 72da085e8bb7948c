// LAMMPS text dumps of the style local: a table of bonds or pairs for each step.
#include "core/model/input_limits.h"
#include "io/bonds/bond_table.h"
#include "io/trajectory/decimal.h"

#include <math.h>

typedef struct {
    BondTable *table;
    LineReader *reader;
    StringViews words;
    // Of the snapshot that is being read.
    BondSnapshot snapshot;
    double count; // of its rows; NaN until it is known
    bool is_begun;
} LocalParser;

static void begin_snapshot(LocalParser *parser) {
    parser->snapshot = (BondSnapshot){NAN, NAN, parser->table->rows};
    parser->count = NAN;
    parser->is_begun = false;
}

static bool next_line(LocalParser *parser, StringView *line) {
    while (line_reader_next_nonblank(parser->reader, line))
        if (*line->at != '#')
            return true;
    return false;
}

// A header's line that the file's end has cut into is of no use.
static bool read_number(LocalParser *parser, const char *what, double *number, Error *error) {
    StringView line;
    return !next_line(parser, &line) || parser->reader->unterminated ||
           decimal_read(line, number, &(char){0}) ||
           FAIL(error, "expected %s, but found: %.*s", what, SV_SHOWN(line));
}

static bool read_count(LocalParser *parser, Error *error) {
    if (sv_equals(parser->words.items[parser->words.count - 1], "ATOMS"))
        return FAIL(error, "this is a dump of atoms; bonds come in one of the style local, as from "
                           "compute property/local batom1 batom2");
    if (!read_number(parser, "the number of entries", &parser->count, error))
        return false;
    return isnan(parser->count) || (parser->count >= 0 && parser->count == floor(parser->count)) ||
           FAIL(error, "the number of entries is %g, which is not a count", parser->count);
}

// The first word is the table's label.
static bool set_names(LocalParser *parser, Error *error) {
    TextList *names = &parser->table->names;
    size_t count = parser->words.count - 1;
    const StringView *words = parser->words.items + 1;
    if (count > MAX_COLUMNS)
        return FAIL(error, "more than the limit of %d columns", MAX_COLUMNS);
    if (!names->count)
        for (size_t i = 0; i < count; i++)
            ARRAY_PUSH(*names, text_format("%.*s", (int)words[i].length, words[i].at));
    bool is_same = !count || count == names->count;
    for (size_t i = 0; is_same && i < count; i++)
        is_same = sv_equals(words[i], names->items[i]);
    return is_same || FAIL(error, "the columns differ from those of the first snapshot");
}

// LAMMPS prints six digits by default, even of an id.
static bool is_rounded(StringView word, double number) {
    return number >= 1e6 && word.length <= strlen("1.23457e+06") &&
           memchr(word.at, 'e', word.length);
}

static bool read_row(LocalParser *parser, StringView line, Error *error) {
    BondTable *table = parser->table;
    if (sv_starts_with(line, "ITEM:"))
        return FAIL(error, "the snapshot above has only %zu of its %.0f rows",
                    table->rows - parser->snapshot.first, parser->count);
    sv_split(line, &parser->words);
    size_t count = parser->words.count;
    if (!table->names.count && count <= MAX_COLUMNS) // the oldest dumps name no columns
        for (size_t i = 0; i < count; i++)
            ARRAY_PUSH(table->names, text_format("%zu", i + 1));
    if (count != table->names.count)
        return FAIL(error, "expected %zu columns, but found %zu", table->names.count, count);
    ARRAY_EXTEND(table->is_rounded, count);
    ARRAY_RESERVE(table->cells, table->cells.count + count);
    double *row = table->cells.items + table->cells.count;
    for (size_t i = 0; i < count; i++) {
        StringView word = parser->words.items[i];
        if (!decimal_read(word, &row[i], &(char){0}))
            return FAIL(error, "%s is \"%.*s\", which is not a finite number",
                        table->names.items[i], SV_SHOWN(word));
        table->is_rounded.items[i] |= is_rounded(word, row[i]);
    }
    table->cells.count += count;
    table->rows++;
    return true;
}

// It leaves the snapshot begun if the file ends within it.
static bool read_rows(LocalParser *parser, Error *error) {
    BondTable *table = parser->table;
    if (parser->count > 0 && parser->reader->unterminated)
        return true;
    if (parser->count > 0 && !set_names(parser, error))
        return false;
    for (StringView line; (double)(table->rows - parser->snapshot.first) < parser->count;) {
        if (!next_line(parser, &line))
            return true;
        if (!read_row(parser, line, error))
            return parser->reader->unterminated;
    }
    if (parser->reader->unterminated && parser->reader->cut)
        return true;
    parser->snapshot.end = table->rows;
    ARRAY_PUSH(table->snapshots, parser->snapshot);
    begin_snapshot(parser);
    return true;
}

static void skip_to_item(LocalParser *parser) {
    for (StringView line; line_reader_next(parser->reader, &line);)
        if (sv_starts_with(sv_trim(line), "ITEM:")) {
            line_reader_unread(parser->reader);
            return;
        }
}

// dump_modify can give the table any label in place of ENTRIES.
static bool read_item(LocalParser *parser, Error *error) {
    StringView kind = parser->words.items[0];
    if (sv_equals(kind, "TIMESTEP"))
        return (isnan(parser->snapshot.step) || FAIL(error, "the snapshot above has no rows")) &&
               read_number(parser, "the step", &parser->snapshot.step, error);
    if (sv_equals(kind, "TIME"))
        return read_number(parser, "the time", &parser->snapshot.time, error);
    if (sv_equals(kind, "NUMBER"))
        return read_count(parser, error);
    if (sv_equals(kind, "BOX") || sv_equals(kind, "UNITS")) {
        skip_to_item(parser);
        return true;
    }
    return isnan(parser->count)
               ? FAIL(error, "ITEM: %.*s has no ITEM: NUMBER OF before it", SV_SHOWN(kind))
               : read_rows(parser, error);
}

static bool read_items(LocalParser *parser, Error *error) {
    for (StringView line; next_line(parser, &line);) {
        bool is_item = sv_starts_with(line, "ITEM:") && line.length > strlen("ITEM:");
        bool was_begun = parser->is_begun;
        parser->is_begun = true;
        if (parser->reader->unterminated && (*line.at | 0x20) == 'i' && parser->count != 0)
            return true;
        if (!is_item)
            return FAIL(error, "expected a line that starts with ITEM:, but found: %.*s%s",
                        SV_SHOWN(line),
                        was_begun ? "" : " (has the snapshot more rows than its count?)");
        sv_split(sv_skip(line, strlen("ITEM:")), &parser->words);
        if (!read_item(parser, error))
            return false;
    }
    return true;
}

bool dump_local_read(BondTable *table, LineReader *reader, Error *error) {
    LocalParser parser = {table, reader};
    begin_snapshot(&parser);
    bool ok = read_items(&parser, error);
    free(parser.words.items);
    table->is_cut = parser.is_begun || reader->cut;
    table->rows = parser.snapshot.first;
    table->cells.count = table->rows * table->names.count;
    return ok && (table->snapshots.count ||
                  FAIL(error, "the file is cut short, within its first snapshot"));
}
