// LAMMPS text dumps, of the styles atom and custom.
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_parser.h"

#include <inttypes.h>

// What has been read since the last snapshot's rows.
typedef struct {
    double time, step;
    uint64_t count;
    Cell cell;
    bool is_begun, has_count, has_cell;
} DumpHeader;

// A line that the file's end has cut into is no use, so then this fails too.
static bool take_line(RowParser *parser, StringView *line) {
    return (line_reader_next_nonblank(parser->reader, line) && !parser->reader->unterminated) ||
           !row_parser_mark_truncated(parser, false);
}

static bool read_numbers(RowParser *parser, const char *what, double *numbers, size_t count,
                         Error *error) {
    StringView line;
    if (!take_line(parser, &line))
        return true;
    sv_split(line, &parser->fields);
    if (parser->fields.count != count)
        return FAIL(error, "expected %zu number%s for %s, but found: %.*s", count,
                    count > 1 ? "s" : "", what, SV_SHOWN(line));
    for (size_t i = 0; i < count; i++)
        if (!row_parser_read_number(parser, parser->fields.items[i], what, &numbers[i], error))
            return false;
    return true;
}

static bool read_count(RowParser *parser, DumpHeader *header, Error *error) {
    double count = 0;
    if (!read_numbers(parser, "the number of atoms", &count, 1, error))
        return false;
    if (count < 0 || count != floor(count))
        return FAIL(error, "the number of atoms is %g, which is not a count", count);
    if (count > MAX_RUN_BODIES)
        return FAIL(error, "%.15g atoms are more than the limit of %d bodies", count,
                    MAX_RUN_BODIES);
    header->count = (uint64_t)count;
    header->has_count = true;
    return true;
}

// A tilted cell's lines give the box that encloses it, and the tilts xy, xz and yz.
static Cell cell_within(double lines[3][4]) {
    double xy = lines[0][2], xz = lines[1][2], yz = lines[2][2];
    Vec3 low = {lines[0][0] - scalar_min(0, xy) - scalar_min(0, xz),
                lines[1][0] - scalar_min(0, yz), lines[2][0]};
    Vec3 high = {lines[0][1] - scalar_max(0, xy) - scalar_max(0, xz),
                 lines[1][1] - scalar_max(0, yz), lines[2][1]};
    Vec3 size = vec3_sub(high, low);
    return (Cell){low, {{size.x, 0, 0}, {xy, size.y, 0}, {xz, yz, size.z}}};
}

// Each line is an edge and one coordinate of the origin.
static Cell cell_of_edges(double lines[3][4]) {
    Cell cell = {{lines[0][3], lines[1][3], lines[2][3]}};
    for (int edge = 0; edge < 3; edge++)
        cell.edges[edge] = (Vec3){lines[edge][0], lines[edge][1], lines[edge][2]};
    return cell;
}

static bool read_cell(RowParser *parser, DumpHeader *header, Error *error) {
    const StringViews *words = &parser->fields;
    size_t numbers = words->count > 2 && sv_equals(words->items[2], "xy")    ? 3
                     : words->count > 2 && sv_equals(words->items[2], "abc") ? 4
                                                                             : 2;
    uint64_t wraps = 0;
    for (size_t edge = 0; words->count >= 5 && edge < 3; edge++)
        wraps |= (uint64_t)sv_equals(words->items[words->count - 3 + edge], "pp") << edge;
    double lines[3][4] = {{0}};
    for (int edge = 0; edge < 3; edge++)
        if (!read_numbers(parser, "the box's bounds", lines[edge], numbers, error))
            return false;
    header->cell = numbers == 4 ? cell_of_edges(lines) : cell_within(lines);
    header->cell.wraps = wraps;
    header->has_cell = true;
    return true;
}

static bool read_atoms(RowParser *parser, DumpHeader *header, Error *error) {
    if (!header->has_count)
        return FAIL(error, "these atoms have no ITEM: NUMBER OF ATOMS before them");
    StringViews *words = &parser->fields;
    memmove(words->items, words->items + 1, --words->count * sizeof *words->items);
    char unnamed[] = "id type xs ys zs"; // the oldest dumps name no columns
    if (!words->count)
        sv_split(sv_from(unnamed), words);
    if (header->count && !row_parser_set_columns(parser, error))
        return false;
    if (header->count && parser->columns.scaled && !header->has_cell)
        return FAIL(error, "the coordinates are scaled, but there is no ITEM: BOX BOUNDS");
    return row_parser_begin_block(parser, header->time, header->step, &header->cell, error) &&
           row_parser_read_rows(parser, header->count, "ITEM:", error);
}

static void read_units(RowParser *parser) {
    static const struct {
        const char *style, *time, *length;
    } styles[] = {{"lj", "\u03c4", "\u03c3"},
                  {"real", "fs", "\u00c5"},
                  {"metal", "ps", "\u00c5"},
                  {"si", "s", "m"},
                  {"cgs", "s", "cm"},
                  {"electron", "fs", "bohr"},
                  {"micro", "\u00b5s", "\u00b5m"},
                  {"nano", "ns", "nm"}};
    RawTrajectory *raw = parser->raw;
    StringView line;
    if (!take_line(parser, &line))
        return;
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        if (sv_equals(line, styles[i].style)) {
            raw->time_unit = styles[i].time;
            raw->length_unit = styles[i].length;
            raw->has_speed_unit = !sv_equals(line, "electron"); // it has a time of its own
        }
    }
}

static bool read_item(RowParser *parser, StringView item, DumpHeader *header, Error *error) {
    sv_split(item, &parser->fields);
    StringView kind = parser->fields.count ? parser->fields.items[0] : item;
    header->is_begun = true;
    if (sv_equals(kind, "TIMESTEP"))
        return (isnan(header->step) || FAIL(error, "the snapshot above has no ITEM: ATOMS")) &&
               read_numbers(parser, "the step", &header->step, 1, error);
    if (sv_equals(kind, "TIME"))
        return read_numbers(parser, "the time", &header->time, 1, error);
    if (sv_equals(kind, "UNITS")) {
        read_units(parser);
        return true;
    }
    if (sv_equals(kind, "NUMBER") &&
        sv_equals(parser->fields.items[parser->fields.count - 1], "ATOMS"))
        return read_count(parser, header, error);
    if (sv_equals(kind, "NUMBER"))
        return FAIL(
            error,
            "ITEM: %.*s belongs to a dump of the style local, which lists bonds or contacts "
            "and has no atoms. Give the dump of atoms as the input, and this file to --bonds",
            SV_SHOWN(item));
    if (sv_equals(kind, "BOX"))
        return read_cell(parser, header, error);
    if (!sv_equals(kind, "ATOMS"))
        return FAIL(error, "ITEM: %.*s is not part of a dump of atoms, of the style atom or custom",
                    SV_SHOWN(item));
    bool ok = read_atoms(parser, header, error);
    *header = (DumpHeader){NAN, NAN};
    return ok;
}

bool lammps_read(RowParser *parser, Error *error) {
    DumpHeader header = {NAN, NAN};
    bool has_items = false;
    for (StringView line;
         !parser->raw->truncated && line_reader_next_nonblank(parser->reader, &line);) {
        bool is_item = sv_starts_with(line, "ITEM:");
        if (*line.at == '#' || (!is_item && !has_items && parser->reader->line <= MAX_TITLE_LINES))
            continue;
        has_items = true;
        if (parser->reader->unterminated && (*line.at | 0x20) == 'i') {
            // An empty snapshot needs nothing of its last line.
            if (!header.has_count || header.count || !sv_starts_with(line, "ITEM: ATOMS"))
                return row_parser_mark_truncated(parser, false);
        } else if (!is_item) {
            return FAIL(error, "expected a line that starts with ITEM:, but found: %.*s%s",
                        SV_SHOWN(line),
                        header.is_begun ? "" : " (has the snapshot more rows than its count?)");
        }
        if (!read_item(parser, sv_trim(sv_skip(line, strlen("ITEM:"))), &header, error))
            return false;
    }
    return !header.is_begun || row_parser_mark_truncated(parser, false);
}
