// Plain and extended XYZ: a count, a comment that may hold KEY=VALUE pairs, and the rows.
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_parser.h"
#include "io/trajectory/units.h"

typedef struct {
    double time, step;
    Cell cell;
    bool has_lattice, has_origin, has_sides;
    StringView properties;
} Comment;

static bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

static StringView take_while(StringView *rest, const char *letters, bool wanted) {
    StringView taken = {rest->at, 0};
    while (taken.length < rest->length && is_one_of(rest->at[taken.length], letters) == wanted)
        taken.length++;
    *rest = word_after(*rest, taken.length);
    return taken;
}

// A word, or all that is within quotes or brackets.
static StringView take_value(StringView *rest) {
    char first = (char)(rest->length ? *rest->at : ' ');
    if (!is_one_of(first, "\"'[{")) {
        StringView word = take_while(rest, " \t", false);
        word.length -= word.length && is_one_of(word.at[word.length - 1], ",;");
        return word;
    }
    bool is_quoted = first == '"' || first == '\'';
    size_t end = 1;
    for (int depth = 1; end < rest->length; end++) {
        char letter = rest->at[end];
        depth += is_quoted ? -(letter == first) : is_one_of(letter, "[{") - is_one_of(letter, "]}");
        if (!depth)
            break;
        end += letter == '\\' && end + 1 < rest->length;
    }
    StringView inside = {rest->at + 1, end - 1};
    *rest = word_after(*rest, end + (end < rest->length));
    return inside;
}

static void split_list(StringView list, WordList *items) {
    items->count = 0;
    const char *between = memchr(list.at, '[', list.length) || !memchr(list.at, ' ', list.length) ||
                                  memmem(list.at, list.length, ", ", 2)
                              ? " \t[],"
                              : " \t";
    for (take_while(&list, between, true); list.length; take_while(&list, between, true))
        ARRAY_PUSH(*items, take_while(&list, between, false));
}

static bool read_vectors(Intake *intake, StringView list, const char *key, Vec3 *vectors,
                         size_t count, Error *error) {
    split_list(list, &intake->cells);
    if (intake->cells.count != 3 * count)
        return FAIL(error, "%s needs %zu numbers, but has %zu", key, 3 * count,
                    intake->cells.count);
    double numbers[9];
    for (size_t i = 0; i < 3 * count; i++)
        if (!intake_number(intake, intake->cells.items[i], key, &numbers[i], error))
            return false;
    memcpy(vectors, numbers, count * sizeof *vectors);
    return true;
}

static bool read_sides(Intake *intake, StringView list, Comment *comment, Error *error) {
    const WordList *flags = &intake->cells;
    split_list(list, &intake->cells);
    comment->has_sides = true;
    for (size_t edge = 0; edge < 3; edge++) {
        int flag = flags->count == 1 || flags->count == 3
                       ? word_rank(flags->items[edge % flags->count], "F|T|false|true|0|1")
                       : -1;
        if (flag < 0)
            return FAIL(error, "pbc needs three flags, such as \"T T F\"");
        comment->cell.wraps |= (uint64_t)(flag % 2) << edge;
    }
    return true;
}

// Free text has pairs too, such as "Timestep: 100" or "time = 0.5,", and words that only look so.
static bool read_clock(Intake *intake, StringView value, bool is_assigned, const char *what,
                       double *clock, Error *error) {
    if (!isnan(*clock) ||
        !(decimal_is_number(word_trim(value)) || (is_assigned && decimal_is_not_finite(value))))
        return true;
    return intake_number(intake, value, what, clock, error);
}

static bool read_pair(Intake *intake, StringView key, StringView value, bool is_assigned,
                      Comment *comment, Error *error) {
    if (word_rank(key, "time|t") >= 0 && (key.length > 1 || *key.at == 't')) // T is a temperature
        return read_clock(intake, value, is_assigned, "the time", &comment->time, error);
    if (word_rank(key, "timestep|step|frame|iteration|i") >= 0) {
        if (isnan(comment->step))
            intake->recording->counts_frames = word_is(key, "frame");
        return read_clock(intake, value, is_assigned, "the step", &comment->step, error);
    }
    int known = is_assigned ? word_rank(key, "Lattice|Origin|pbc|Properties") : -1;
    if (known == 3)
        comment->properties = value;
    comment->has_lattice |= known == 0;
    comment->has_origin |= known == 1;
    return known == 0   ? read_vectors(intake, value, "Lattice", comment->cell.edges, 3, error)
           : known == 1 ? read_vectors(intake, value, "Origin", &comment->cell.origin, 1, error)
                        : known != 2 || read_sides(intake, value, comment, error);
}

// The text after the first occurrence of `key`; empty if there is none.
static StringView text_after(StringView line, const char *key) {
    const char *found = memmem(line.at, line.length, key, strlen(key));
    return word_after(line, found ? (size_t)(found - line.at) + strlen(key) : line.length);
}

// The unit in such as "positions{angstrom}".
static StringView ipi_unit(StringView line, const char *key) {
    StringView rest = text_after(line, key);
    return take_while(&rest, "}", false);
}

// From the lengths a, b, c and the angles in degrees, with a along x and b in the xy plane.
static void set_edges_from_angles(Cell *cell, const double n[6]) {
    SinCos gamma = scalar_sin_cos_turns(n[5] / 360);
    double x = scalar_sin_cos_turns(n[4] / 360).cos;
    double y = (scalar_sin_cos_turns(n[3] / 360).cos - x * gamma.cos) / gamma.sin;
    cell->edges[0] = (Vec3){n[0], 0, 0};
    cell->edges[1] = vec3_scale((Vec3){gamma.cos + 0.0, gamma.sin, 0}, n[1]);
    cell->edges[2] = vec3_scale((Vec3){x + 0.0, y + 0.0, sqrt(1 - x * x - y * y)}, n[2]);
}

// i-PI writes "CELL(abcABC): a b c alpha beta gamma", or "CELL(H):" and a matrix with an edge in
// each column. The cell may be in another unit than the positions.
static bool read_ipi_cell(Intake *intake, StringView line, Comment *comment, Error *error) {
    StringView rest = text_after(line, "CELL("), form = take_while(&rest, ")", false);
    size_t count = word_is(form, "abcABC") ? 6 : word_is(form, "H") ? 9 : 0;
    if (!count)
        return true;
    double n[9] = {0};
    for (size_t i = 0; i < count; i++) {
        take_while(&rest, "): \t", true);
        if (!intake_number(intake, take_while(&rest, " \t", false), "the cell", &n[i], error))
            return false;
    }
    Cell *cell = &comment->cell;
    if (count == 6)
        set_edges_from_angles(cell, n);
    for (int edge = 0; count == 9 && edge < 3; edge++)
        cell->edges[edge] = (Vec3){n[edge], n[3 + edge], n[6 + edge]};
    StringView own = ipi_unit(line, "cell{"), positions = ipi_unit(line, "positions{");
    positions = positions.length ? positions : ipi_unit(line, "x_centroid{");
    comment->has_sides = true;
    cell->wraps = 7;
    if (unit_metres(own) > 0 && unit_metres(positions) > 0)
        cell_scale(cell, unit_metres(own) / unit_metres(positions));
    intake->recording->length_unit = unit_length_symbol(positions);
    return isfinite(cell_volume(cell)) || FAIL(error, "no cell has those angles");
}

static bool read_comment(Intake *intake, StringView rest, Comment *comment, Error *error) {
    *comment = (Comment){NAN, NAN};
    if (!read_ipi_cell(intake, rest, comment, error))
        return false;
    unsigned seen = 0;
    for (take_while(&rest, " \t#=:", true); rest.length; take_while(&rest, " \t=:", true)) {
        StringView key = *rest.at == '"' ? take_value(&rest) : take_while(&rest, " \t=:", false);
        StringView joint = take_while(&rest, " \t=:", true), after = rest,
                   value = take_value(&after);
        bool is_assigned = memchr(joint.at, '=', joint.length);
        int unique = is_assigned ? word_rank(key, "Lattice|Origin|pbc|Properties|Time") : -1;
        if (unique >= 0 && (seen >> unique & 1))
            return FAIL(error, "duplicate key %.*s", WORD_SHOWN(key));
        seen |= unique >= 0 ? 1U << unique : 0;
        if (!read_pair(intake, key, value, is_assigned, comment, error))
            return false;
        rest = is_assigned ? after : rest;
    }
    comment->cell.wraps = comment->has_sides ? comment->cell.wraps : comment->has_lattice ? 7 : 0;
    intake->recording->lacks_origin |= comment->has_lattice && !comment->has_origin;
    return true;
}

// Makes a line of names, in which a property of several columns is NAME_1, NAME_2...
static bool name_properties(StringView list, Bytes *names, Error *error) {
    for (uint64_t total = 0; list.length;) {
        StringView parts[3];
        for (int i = 0; i < 3; i++) {
            parts[i] = take_while(&list, ":", false);
            take_while(&list, ":", true);
        }
        uint64_t width;
        if (!parts[0].length || word_rank(parts[1], "S|I|R|L") < 0 ||
            !decimal_read_count(parts[2], &width) || !width)
            return FAIL(error,
                        "Properties must be NAME:TYPE:WIDTH for each, such as species:S:1:pos:R:3");
        total += width;
        if (total > MAX_COLUMNS || parts[0].length > MAX_NAME_BYTES)
            return FAIL(error,
                        "Properties passes the limit of %d columns, or of %d bytes in a name",
                        MAX_COLUMNS, MAX_NAME_BYTES);
        // ASE gives atomic numbers as Z.
        const char *prefix = word_is(parts[0], "Z") && word_is(parts[1], "I") ? "atomic_" : "";
        for (int k = 1; k <= (int)width; k++) {
            text_append(names, "%s%.*s", prefix, (int)parts[0].length, parts[0].at);
            if (width > 1)
                text_append(names, "_%d", k);
            text_append(names, "\n");
        }
    }
    return true;
}

// With no Properties, the first row shows how many columns there are, and if one is a species.
static void name_plain_columns(StringView row, WordList *cells, Bytes *names) {
    words_split(row, cells);
    char mark = 0;
    bool is_coordinate = cells->count && decimal_read(cells->items[0], &(double){0}, &mark);
    bool has_species = !is_coordinate || (cells->count > 3 && !mark);
    text_append(names, "%sx\ny\nz\n", has_species ? "species\n" : "");
    for (size_t i = 3 + has_species; i < cells->count && i <= MAX_COLUMNS; i++)
        text_append(names, "column_%zu\n", i + 1);
}

static bool set_columns(Intake *intake, StringView properties, Error *error) {
    Bytes names = {0};
    StringView row;
    bool ok = true;
    if (properties.length) {
        ok = name_properties(properties, &names, error);
    } else if (line_reader_next_filled(intake->reader, &row)) {
        // A snapshot keeps the columns of the one before, unless its rows have another width.
        words_split(row, &intake->cells);
        size_t columns = intake->columns.headings.count, cells = intake->cells.count;
        if (!columns || (cells != columns && cells > 3 && !intake->reader->unterminated))
            name_plain_columns(row, &intake->cells, &names);
        line_reader_put_back(intake->reader);
    }
    if (ok && names.count) {
        words_split_quoted((StringView){(char *)names.items, names.count - 1}, '\n',
                           &intake->cells);
        ok = intake_set_columns(intake, error);
    }
    free(names.items);
    return ok;
}

static bool read_snapshot(Intake *intake, StringView line, Error *error) {
    uint64_t count;
    if (!decimal_read_count(line, &count))
        return FAIL(error, "expected a count of rows, but found: %.*s%s", WORD_SHOWN(line),
                    intake->recording->stretches.count
                        ? " (has the snapshot above more rows than its count?)"
                        : "");
    if (count > MAX_BODIES && !intake->reader->unterminated)
        return FAIL(error, "%.*s rows are more than the limit of %d bodies", WORD_SHOWN(line),
                    MAX_BODIES);
    if (!line_reader_next(intake->reader, &line) || (count && intake->reader->unterminated))
        return intake_cut(intake, false);
    Comment comment;
    if (!read_comment(intake, line, &comment, error))
        return false;
    intake->recording->counts_frames |= isnan(comment.step);
    return (!count || set_columns(intake, comment.properties, error)) &&
           intake_begin(intake, comment.time, number_or(comment.step, intake->file_number),
                        &comment.cell, error) &&
           intake_counted_rows(intake, count, NULL, error);
}

bool xyz_read(Intake *intake, Error *error) {
    for (StringView line;
         !intake->recording->cut_short && line_reader_next_filled(intake->reader, &line);)
        if (*line.at != '#' && !read_snapshot(intake, line, error))
            return false;
    return true;
}
