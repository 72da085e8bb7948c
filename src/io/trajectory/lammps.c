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
} Header;

// A line that the file's end has cut into is no use, so then this fails too.
static bool take_line(Intake *intake, StringView *line) {
    return (line_reader_next_filled(intake->reader, line) && !intake->reader->unterminated) ||
           !intake_cut(intake, false);
}

static bool read_numbers(Intake *intake, const char *what, double *numbers, size_t count,
                         Error *error) {
    StringView line;
    if (!take_line(intake, &line))
        return true;
    words_split(line, &intake->cells);
    if (intake->cells.count != count)
        return FAIL(error, "expected %zu number%s for %s, but found: %.*s", count,
                    count > 1 ? "s" : "", what, WORD_SHOWN(line));
    for (size_t i = 0; i < count; i++)
        if (!intake_number(intake, intake->cells.items[i], what, &numbers[i], error))
            return false;
    return true;
}

static bool read_count(Intake *intake, Header *header, Error *error) {
    double count = 0;
    if (!read_numbers(intake, "the number of atoms", &count, 1, error))
        return false;
    if (count < 0 || count != floor(count))
        return FAIL(error, "the number of atoms is %g, which is not a count", count);
    if (count > MAX_BODIES)
        return FAIL(error, "%.15g atoms are more than the limit of %d bodies", count, MAX_BODIES);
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

static bool read_cell(Intake *intake, Header *header, Error *error) {
    const WordList *words = &intake->cells;
    size_t numbers = words->count > 2 && word_is(words->items[2], "xy")    ? 3
                     : words->count > 2 && word_is(words->items[2], "abc") ? 4
                                                                           : 2;
    uint64_t wraps = 0;
    for (size_t edge = 0; words->count >= 5 && edge < 3; edge++)
        wraps |= (uint64_t)word_is(words->items[words->count - 3 + edge], "pp") << edge;
    double lines[3][4] = {{0}};
    for (int edge = 0; edge < 3; edge++)
        if (!read_numbers(intake, "the box's bounds", lines[edge], numbers, error))
            return false;
    header->cell = numbers == 4 ? cell_of_edges(lines) : cell_within(lines);
    header->cell.wraps = wraps;
    header->has_cell = true;
    return true;
}

static bool read_atoms(Intake *intake, Header *header, Error *error) {
    if (!header->has_count)
        return FAIL(error, "these atoms have no ITEM: NUMBER OF ATOMS before them");
    WordList *words = &intake->cells;
    memmove(words->items, words->items + 1, --words->count * sizeof *words->items);
    char unnamed[] = "id type xs ys zs"; // the oldest dumps name no columns
    if (!words->count)
        words_split(word_of(unnamed), words);
    if (header->count && !intake_set_columns(intake, error))
        return false;
    if (header->count && intake->columns.scaled && !header->has_cell)
        return FAIL(error, "the coordinates are scaled, but there is no ITEM: BOX BOUNDS");
    return intake_begin(intake, header->time, header->step, &header->cell, error) &&
           intake_counted_rows(intake, header->count, "ITEM:", error);
}

static void read_units(Intake *intake) {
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
    RawTrajectory *recording = intake->recording;
    StringView line;
    if (!take_line(intake, &line))
        return;
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        if (word_is(line, styles[i].style)) {
            recording->time_unit = styles[i].time;
            recording->length_unit = styles[i].length;
            recording->has_speed_unit = !word_is(line, "electron"); // it has a time of its own
        }
    }
}

static bool read_item(Intake *intake, StringView item, Header *header, Error *error) {
    words_split(item, &intake->cells);
    StringView kind = intake->cells.count ? intake->cells.items[0] : item;
    header->is_begun = true;
    if (word_is(kind, "TIMESTEP"))
        return (isnan(header->step) || FAIL(error, "the snapshot above has no ITEM: ATOMS")) &&
               read_numbers(intake, "the step", &header->step, 1, error);
    if (word_is(kind, "TIME"))
        return read_numbers(intake, "the time", &header->time, 1, error);
    if (word_is(kind, "UNITS")) {
        read_units(intake);
        return true;
    }
    if (word_is(kind, "NUMBER") && word_is(intake->cells.items[intake->cells.count - 1], "ATOMS"))
        return read_count(intake, header, error);
    if (word_is(kind, "BOX"))
        return read_cell(intake, header, error);
    if (!word_is(kind, "ATOMS"))
        return FAIL(error, "ITEM: %.*s is not part of a dump of atoms, of the style atom or custom",
                    WORD_SHOWN(item));
    bool ok = read_atoms(intake, header, error);
    *header = (Header){NAN, NAN};
    return ok;
}

bool lammps_read(Intake *intake, Error *error) {
    Header header = {NAN, NAN};
    bool has_items = false;
    for (StringView line;
         !intake->recording->cut_short && line_reader_next_filled(intake->reader, &line);) {
        bool is_item = word_starts(line, "ITEM:");
        if (*line.at == '#' || (!is_item && !has_items && intake->reader->line <= MAX_TITLE_LINES))
            continue;
        has_items = true;
        if (intake->reader->unterminated && (*line.at | 0x20) == 'i') {
            // An empty snapshot needs nothing of its last line.
            if (!header.has_count || header.count || !word_starts(line, "ITEM: ATOMS"))
                return intake_cut(intake, false);
        } else if (!is_item) {
            return FAIL(error, "expected a line that starts with ITEM:, but found: %.*s%s",
                        WORD_SHOWN(line),
                        header.is_begun ? "" : " (has the snapshot more rows than its count?)");
        }
        if (!read_item(intake, word_trim(word_after(line, strlen("ITEM:"))), &header, error))
            return false;
    }
    return !header.is_begun || intake_cut(intake, false);
}
