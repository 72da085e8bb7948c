// The Bonds section of a LAMMPS data or molecule file. The others are skipped, so the atom style
// does not matter.
#include "io/bonds/bond_table.h"
#include "io/trajectory/decimal.h"

#include <math.h>

typedef struct {
    LineReader *reader;
    StringView line; // without its comment
    StringViews words;
    uint64_t count; // of bonds, as the header gives it
    bool has_count, has_atoms;
} DataParser;

static bool next_line(DataParser *parser) {
    for (StringView line; line_reader_next_nonblank(parser->reader, &line);) {
        const char *comment = memchr(line.at, '#', line.length);
        parser->line = comment ? sv_trim((StringView){line.at, (size_t)(comment - line.at)}) : line;
        if (parser->line.length)
            return true;
    }
    return false;
}

// The first line is a title, but one that is left out does no harm.
static bool skip_to_bonds(DataParser *parser) {
    for (bool is_header = true; next_line(parser);) {
        if (sv_equals(parser->line, "Bonds") && parser->reader->line > 1)
            return true;
        is_header &= !sv_equals(parser->line, "Atoms");
        if (!is_header)
            continue;
        sv_split(parser->line, &parser->words);
        const StringView *words = parser->words.items;
        uint64_t count;
        if (parser->words.count != 2 || !decimal_read_count(words[0], &count))
            continue;
        parser->has_atoms |= sv_equals(words[1], "atoms");
        if (sv_equals(words[1], "bonds")) {
            parser->count = count;
            parser->has_count = true;
        }
    }
    return false;
}

static bool fail_no_section(const DataParser *parser, Error *error) {
    if (parser->count)
        return FAIL(error, "the file ends before its Bonds section; is it cut short?");
    if (parser->has_atoms || parser->has_count)
        return FAIL(error, "this data file has no bonds; --bonds auto or a distance finds them");
    return FAIL(error, "this is neither a LAMMPS data file with a Bonds section, nor a dump of the "
                       "style local");
}

static bool read_row(DataParser *parser, BondTable *table, Error *error) {
    sv_split(parser->line, &parser->words);
    uint64_t a, b;
    if (parser->words.count != 4 || !decimal_read_count(parser->words.items[2], &a) ||
        !decimal_read_count(parser->words.items[3], &b))
        return FAIL(error, "expected a bond's number, its type and two atom ids, but found: %.*s%s",
                    SV_SHOWN(parser->line),
                    parser->reader->unterminated ? " (is the file cut short?)" : "");
    ARRAY_PUSH(table->cells, (double)a);
    ARRAY_PUSH(table->cells, (double)b);
    table->rows++;
    return true;
}

static bool read_section(DataParser *parser, BondTable *table, Error *error) {
    bool has_more;
    while ((has_more = next_line(parser)) && is_digit(*parser->line.at))
        if (!read_row(parser, table, error))
            return false;
    if (!has_more && (parser->reader->cut || table->rows < parser->count))
        return FAIL(error, "the file is cut short, after %zu of its bonds", table->rows);
    return !parser->has_count || table->rows == parser->count ||
           FAIL(error, "the header says %zu bonds, but the Bonds section has %zu",
                (size_t)parser->count, table->rows);
}

bool lammps_data_read_bonds(BondTable *table, LineReader *reader, Error *error) {
    DataParser parser = {reader};
    table->is_topology = true;
    ARRAY_PUSH(table->names, text_format("atom1"));
    ARRAY_PUSH(table->names, text_format("atom2"));
    bool ok = skip_to_bonds(&parser) ? read_section(&parser, table, error)
                                     : fail_no_section(&parser, error);
    ARRAY_PUSH(table->snapshots, (BondSnapshot){NAN, NAN, 0, table->rows});
    free(parser.words.items);
    return ok;
}
