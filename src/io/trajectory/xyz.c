// Plain and extended XYZ: a count, a comment that may hold KEY=VALUE pairs, and the rows.
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/row_parser.h"
#include "io/trajectory/units.h"

typedef struct {
    double time, step;
    Cell cell;
    bool has_lattice, has_origin, has_pbc;
    StringView properties;
} XyzComment;

static bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

static StringView take_while(StringView *rest, const char *letters, bool wanted) {
    StringView taken = {rest->at, 0};
    while (taken.length < rest->length && is_one_of(rest->at[taken.length], letters) == wanted)
        taken.length++;
    *rest = sv_skip(*rest, taken.length);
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
    *rest = sv_skip(*rest, end + (end < rest->length));
    return inside;
}

static void split_list(StringView list, StringViews *items) {
    items->count = 0;
    const char *between = memchr(list.at, '[', list.length) || !memchr(list.at, ' ', list.length) ||
                                  memmem(list.at, list.length, ", ", 2)
                              ? " \t[],"
                              : " \t";
    for (take_while(&list, between, true); list.length; take_while(&list, between, true))
        ARRAY_PUSH(*items, take_while(&list, between, false));
}

static bool read_vectors(RowParser *parser, StringView list, const char *key, Vec3 *vectors,
                         size_t count, Error *error) {
    split_list(list, &parser->fields);
    if (parser->fields.count != 3 * count)
        return FAIL(error, "%s needs %zu numbers, but has %zu", key, 3 * count,
                    parser->fields.count);
    double numbers[9];
    for (size_t i = 0; i < 3 * count; i++)
        if (!row_parser_read_number(parser, parser->fields.items[i], key, &numbers[i], error))
            return false;
    memcpy(vectors, numbers, count * sizeof *vectors);
    return true;
}

static bool read_pbc(RowParser *parser, StringView list, XyzComment *comment, Error *error) {
    const StringViews *flags = &parser->fields;
    split_list(list, &parser->fields);
    comment->has_pbc = true;
    for (size_t edge = 0; edge < 3; edge++) {
        int flag = flags->count == 1 || flags->count == 3
                       ? sv_index_in(flags->items[edge % flags->count], "F|T|false|true|0|1")
                       : -1;
        if (flag < 0)
            return FAIL(error, "pbc needs three flags, such as \"T T F\"");
        comment->cell.wraps |= (uint64_t)(flag % 2) << edge;
    }
    return true;
}

// Free text has pairs too, such as "Timestep: 100" or "time = 0.5,", and words that only look so.
static bool read_clock(RowParser *parser, StringView value, bool is_assigned, const char *what,
                       double *clock, Error *error) {
    if (!isnan(*clock) ||
        !(decimal_is_number(sv_trim(value)) || (is_assigned && decimal_is_not_finite(value))))
        return true;
    return row_parser_read_number(parser, value, what, clock, error);
}

static bool read_pair(RowParser *parser, StringView key, StringView value, bool is_assigned,
                      XyzComment *comment, Error *error) {
    if (sv_index_in(key, "time|t") >= 0 && (key.length > 1 || *key.at == 't')) // T is a temperature
        return read_clock(parser, value, is_assigned, "the time", &comment->time, error);
    if (sv_index_in(key, "timestep|step|frame|iteration|i") >= 0) {
        if (isnan(comment->step))
            parser->raw->counts_frames = sv_equals(key, "frame");
        return read_clock(parser, value, is_assigned, "the step", &comment->step, error);
    }
    parser->raw->assumed_masses |= sv_equals(key, "masses_assumed") && sv_equals(value, "T");
    parser->raw->assumed_radii |= sv_equals(key, "radii_assumed") && sv_equals(value, "T");
    int known = is_assigned ? sv_index_in(key, "Lattice|Origin|pbc|Properties") : -1;
    if (known == 3)
        comment->properties = value;
    comment->has_lattice |= known == 0;
    comment->has_origin |= known == 1;
    return known == 0   ? read_vectors(parser, value, "Lattice", comment->cell.edges, 3, error)
           : known == 1 ? read_vectors(parser, value, "Origin", &comment->cell.origin, 1, error)
                        : known != 2 || read_pbc(parser, value, comment, error);
}

// The text after the first occurrence of `key`; empty if there is none.
static StringView text_after(StringView line, const char *key) {
    const char *found = memmem(line.at, line.length, key, strlen(key));
    return sv_skip(line, found ? (size_t)(found - line.at) + strlen(key) : line.length);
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
static bool read_ipi_cell(RowParser *parser, StringView line, XyzComment *comment, Error *error) {
    StringView rest = text_after(line, "CELL("), form = take_while(&rest, ")", false);
    size_t count = sv_equals(form, "abcABC") ? 6 : sv_equals(form, "H") ? 9 : 0;
    if (!count)
        return true;
    double n[9] = {0};
    for (size_t i = 0; i < count; i++) {
        take_while(&rest, "): \t", true);
        if (!row_parser_read_number(parser, take_while(&rest, " \t", false), "the cell", &n[i],
                                    error))
            return false;
    }
    Cell *cell = &comment->cell;
    if (count == 6)
        set_edges_from_angles(cell, n);
    for (int edge = 0; count == 9 && edge < 3; edge++)
        cell->edges[edge] = (Vec3){n[edge], n[3 + edge], n[6 + edge]};
    StringView own = ipi_unit(line, "cell{"), positions = ipi_unit(line, "positions{");
    positions = positions.length ? positions : ipi_unit(line, "x_centroid{");
    comment->has_pbc = true;
    cell->wraps = 7;
    if (unit_metres(own) > 0 && unit_metres(positions) > 0)
        cell_scale(cell, unit_metres(own) / unit_metres(positions));
    parser->raw->length_unit = unit_length_symbol(positions);
    return isfinite(cell_volume(cell)) || FAIL(error, "no cell has those angles");
}

// The unit after the number in such as "time = 50 fs", or NULL. In "time=5 h=2" there is none.
static const char *time_unit_after(StringView rest) {
    take_while(&rest, " \t([", true);
    StringView word = take_while(&rest, " \t=:,;)]", false);
    take_while(&rest, " \t", true);
    return rest.length && is_one_of(*rest.at, "=:") ? NULL : unit_time_symbol(word);
}

static bool read_comment(RowParser *parser, StringView rest, XyzComment *comment, Error *error) {
    *comment = (XyzComment){NAN, NAN};
    if (!read_ipi_cell(parser, rest, comment, error))
        return false;
    unsigned seen = 0;
    for (take_while(&rest, " \t#=:", true); rest.length; take_while(&rest, " \t=:", true)) {
        StringView key = *rest.at == '"' ? take_value(&rest) : take_while(&rest, " \t=:", false);
        StringView joint = take_while(&rest, " \t=:", true), after = rest,
                   value = take_value(&after);
        bool is_assigned = memchr(joint.at, '=', joint.length);
        int unique = is_assigned ? sv_index_in(key, "Lattice|Origin|pbc|Properties|Time") : -1;
        if (unique >= 0 && (seen >> unique & 1))
            return FAIL(error, "duplicate key %.*s", SV_SHOWN(key));
        seen |= unique >= 0 ? 1U << unique : 0;
        bool had_time = !isnan(comment->time);
        if (!read_pair(parser, key, value, is_assigned, comment, error))
            return false;
        const char *unit = !had_time && !isnan(comment->time) ? time_unit_after(after) : NULL;
        if (unit && parser->raw->time_unit && unit != parser->raw->time_unit)
            return FAIL(error, "the time is in %s here, but in %s before", unit,
                        parser->raw->time_unit);
        parser->raw->time_unit = unit ? unit : parser->raw->time_unit;
        rest = is_assigned ? after : rest;
    }
    comment->cell.wraps = comment->has_pbc ? comment->cell.wraps : comment->has_lattice ? 7 : 0;
    parser->raw->lacks_origin |= comment->has_lattice && !comment->has_origin;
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
        if (!parts[0].length || sv_index_in(parts[1], "S|I|R|L") < 0 ||
            !decimal_read_count(parts[2], &width) || !width)
            return FAIL(error,
                        "Properties must be NAME:TYPE:WIDTH for each, such as species:S:1:pos:R:3");
        total += width;
        if (total > MAX_COLUMNS || parts[0].length > MAX_NAME_BYTES)
            return FAIL(error,
                        "Properties passes the limit of %d columns, or of %d bytes in a name",
                        MAX_COLUMNS, MAX_NAME_BYTES);
        // ASE gives atomic numbers as Z.
        const char *prefix = sv_equals(parts[0], "Z") && sv_equals(parts[1], "I") ? "atomic_" : "";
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
static void name_plain_columns(StringView row, StringViews *fields, Bytes *names) {
    sv_split(row, fields);
    char mark = 0;
    bool is_coordinate = fields->count && decimal_read(fields->items[0], &(double){0}, &mark);
    bool has_species = !is_coordinate || (fields->count > 3 && !mark);
    text_append(names, "%sx\ny\nz\n", has_species ? "species\n" : "");
    for (size_t i = 3 + has_species; i < fields->count && i <= MAX_COLUMNS; i++)
        text_append(names, "column_%zu\n", i + 1);
}

static bool set_columns(RowParser *parser, StringView properties, Error *error) {
    Bytes names = {0};
    StringView row;
    bool ok = true;
    if (properties.length) {
        ok = name_properties(properties, &names, error);
    } else if (line_reader_next_nonblank(parser->reader, &row)) {
        // A snapshot keeps the columns of the one before, unless its rows have another width.
        sv_split(row, &parser->fields);
        size_t columns = parser->columns.headings.count, fields = parser->fields.count;
        if (!columns || (fields != columns && fields > 3 && !parser->reader->unterminated))
            name_plain_columns(row, &parser->fields, &names);
        line_reader_unread(parser->reader);
    }
    if (ok && names.count) {
        sv_split_quoted((StringView){(char *)names.items, names.count - 1}, '\n', &parser->fields);
        ok = row_parser_set_columns(parser, error);
    }
    free(names.items);
    return ok;
}

static bool read_snapshot(RowParser *parser, StringView line, Error *error) {
    uint64_t count;
    if (!decimal_read_count(line, &count))
        return FAIL(
            error, "expected a count of rows, but found: %.*s%s", SV_SHOWN(line),
            parser->raw->blocks.count ? " (has the snapshot above more rows than its count?)" : "");
    if (count > MAX_RUN_BODIES && !parser->reader->unterminated)
        return FAIL(error, "%.*s rows are more than the limit of %d bodies", SV_SHOWN(line),
                    MAX_RUN_BODIES);
    if (!line_reader_next(parser->reader, &line) || (count && parser->reader->unterminated))
        return row_parser_mark_truncated(parser, false);
    XyzComment comment;
    if (!read_comment(parser, line, &comment, error))
        return false;
    parser->raw->counts_frames |= isnan(comment.step);
    return (!count || set_columns(parser, comment.properties, error)) &&
           row_parser_begin_block(parser, comment.time,
                                  number_or(comment.step, parser->file_number), &comment.cell,
                                  error) &&
           row_parser_read_rows(parser, count, NULL, error);
}

bool xyz_read(RowParser *parser, Error *error) {
    for (StringView line;
         !parser->raw->truncated && line_reader_next_nonblank(parser->reader, &line);)
        if (*line.at != '#' && !read_snapshot(parser, line, error))
            return false;
    return true;
}
