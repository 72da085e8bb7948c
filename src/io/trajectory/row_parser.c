// Binds columns to slots, and stores each checked row.
#include "io/trajectory/row_parser.h"

#include "core/model/input_limits.h"
#include "io/trajectory/row_check.h"

#include <inttypes.h>

bool row_parser_set_columns(RowParser *parser, Error *error) {
    Bytes header = {0};
    for (size_t i = 0; i < parser->fields.count; i++) {
        bytes_append(&header, parser->fields.items[i].at, parser->fields.items[i].length);
        ARRAY_PUSH(header, '\n');
    }
    bytes_append(&header, parser->values.items, parser->values.count * sizeof(uint32_t));
    bool is_same = header.count && header.count == parser->header.count &&
                   memcmp(header.items, parser->header.items, header.count) == 0;
    free(parser->header.items);
    parser->header = header;
    if (is_same)
        return true;
    parser->bindings.count = 0;
    columns_free(&parser->columns);
    return columns_read(&parser->columns, &parser->fields, &parser->values, parser->raw->format,
                        parser->options, error) &&
           columns_resolve_units(&parser->columns, error);
}

static ExtraColumn *find_extra(const RawTrajectory *raw, const char *name) {
    for (size_t i = 0; i < raw->extras.count; i++)
        if (strcmp(raw->extras.items[i].name, name) == 0)
            return &raw->extras.items[i];
    return NULL;
}

static char *copy_heading(Columns *columns, ColumnHeading heading) {
    if (heading.role < ROLES)
        columns->of[heading.role] = (int)columns->headings.count;
    heading.name = text_format("%s", heading.name);
    heading.unit = text_format("%s", heading.unit);
    ARRAY_PUSH(columns->headings, heading);
    return heading.name;
}

// Gives a slot in the stored row to each column that no earlier snapshot had.
static void extend_layout(RawTrajectory *raw, const Columns *columns) {
    Columns *all = &raw->columns;
    size_t old_width = raw->store.width, width = old_width ? old_width : 1;
    if (!old_width) {
        *all = *columns;
        memset(&all->headings, 0, sizeof all->headings);
        memset(all->of, -1, sizeof all->of);
    }
    bool has_other_orientation = columns_have(columns, ROLE_R11) || columns_have_angles(columns);
    for (Role role = 0; role < ROLES; role++) {
        if (columns_have(columns, role) && !columns_have(all, role) && !role_is_extra(role))
            copy_heading(all, *columns_heading(columns, role));
        bool is_derived = role <= ROLE_Z || (role <= ROLE_QZ && has_other_orientation);
        if (role >= ROLE_X && !role_is_extra(role) && !raw->slot[role] &&
            (is_derived || columns_have(columns, role)))
            raw->slot[role] = width++;
    }
    for (size_t i = 0; i < columns->headings.count; i++) {
        ColumnHeading heading = columns->headings.items[i];
        if (role_is_extra(heading.role) && !find_extra(raw, heading.name))
            ARRAY_PUSH(raw->extras, (ExtraColumn){copy_heading(all, heading), width++});
        if (role_is_extra(heading.role) && heading.role < ROLES)
            raw->slot[heading.role] = find_extra(raw, heading.name)->slot;
    }
    if (width == old_width)
        return;
    row_store_set_width(&raw->store, width);
    size_t bodies = old_width ? raw->first_rows.count / old_width : 0;
    ARRAY_RESIZE(raw->first_rows, bodies * width);
    rows_widen(raw->first_rows.items, bodies, old_width, width);
}

// Other columns may come and go; a snapshot that lacks one has empty fields there.
static bool check_layout(const RawTrajectory *raw, const Columns *columns, Error *error) {
    const Columns *all = &raw->columns;
    for (Role role = 0; role <= ROLE_Z; role++)
        if (columns_have(columns, role) != columns_have(all, role) &&
            !(raw->format == FORMAT_NUMPY && (role == ROLE_TIME || role == ROLE_STEP)))
            return FAIL(error, "only some snapshots have a column for %s", role_name(role));
    if (columns->unwrapped != all->unwrapped)
        return FAIL(error, "only some snapshots have unwrapped positions");
    return !columns->length_unit || !all->length_unit || columns->length_unit == all->length_unit ||
           FAIL(error, "lengths are in %s here, but in %s before", columns->length_unit,
                all->length_unit);
}

bool row_parser_bind_columns(RowParser *parser, Error *error) {
    RawTrajectory *raw = parser->raw;
    const Columns *columns = &parser->columns;
    if (raw->store.width && !check_layout(raw, columns, error))
        return false;
    extend_layout(raw, columns);
    if (raw->columns.headings.count > MAX_COLUMNS)
        return FAIL(error, "more than the limit of %d columns", MAX_COLUMNS);
    for (size_t i = 0; i < columns->headings.count; i++) {
        const ColumnHeading *heading = &columns->headings.items[i];
        ColumnBinding binding = {role_is_extra(heading->role) ? ROLE_VALUE : heading->role};
        binding.extra = binding.role == ROLE_VALUE ? find_extra(raw, heading->name) : NULL;
        binding.slot = binding.extra          ? binding.extra->slot
                       : binding.role < ROLES ? raw->slot[binding.role]
                                              : 0;
        row_set_binding_range(parser, &binding);
        binding.factor *= heading->factor;
        ARRAY_PUSH(parser->bindings, binding);
    }
    ARRAY_RESIZE(parser->row, raw->store.width);
    rows_widen(parser->row.items, 1, 0, raw->store.width);
    ARRAY_RESIZE(parser->row_key, raw->store.width + 1);
    return true;
}

// A new body goes after the one in the row above, or at the top if it heads a later snapshot.
bool row_parser_add_body(RowParser *parser, const RowBlock *block, Error *error) {
    RawTrajectory *raw = parser->raw;
    if (raw->bodies.count == MAX_RUN_BODIES)
        return FAIL(error, "more than the limit of %d bodies", MAX_RUN_BODIES);
    ARRAY_PUSH(raw->bodies, (RawBody){0});
    ARRAY_PUSH(raw->last_seen, 0);
    uint32_t *link = parser->previous_body && (block->rows || !parser->is_ordered)
                         ? &raw->bodies.items[parser->previous_body - 1].next
                         : &raw->first_body;
    raw->bodies.items[raw->bodies.count - 1].next = *link;
    *link = (uint32_t)raw->bodies.count;
    size_t width = parser->row.count, end = raw->first_rows.count + width;
    ARRAY_RESIZE(raw->first_rows, end);
    memcpy(raw->first_rows.items + end - width, parser->row.items, width * sizeof(double));
    return true;
}

static bool fail_ragged(const RowParser *parser, Error *error) {
    size_t fields = parser->fields.count, columns = parser->columns.headings.count;
    return FAIL(error, "a ragged row: it has %zu cells, but there are %zu columns", fields,
                columns);
}

static bool fail_duplicate(const RowParser *parser, const RowBlock *block, uint32_t body,
                           Error *error) {
    const RowLine *first = parser->row_lines.items;
    while (first->body != body)
        first++;
    const Columns *columns = &parser->columns;
    const char *column = columns->headings.items[columns->of[ROLE_ID]].name;
    Bytes advice = {0};
    if (parser->raw->format == FORMAT_CSV && isnan(block->time) && isnan(block->step))
        text_append(&advice, ". No column gives the time; name it with --columns time=COLUMN");
    else if (strcmp(column, role_name(ROLE_ID)) != 0)
        text_append(&advice, ". If \"%s\" is no id, add --columns 'value=%s'", column, column);
    error_set(error, "duplicate id \"%s\": line %ld has it too, in the same snapshot%s",
              intern_text(&parser->raw->ids, body), block->line + first->line_offset,
              advice.count ? (char *)advice.items : "");
    free(advice.items);
    return false;
}

// With one file for each process, every file of a step has other bodies.
static bool is_part_of_a_snapshot(const RawTrajectory *raw, const RowBlock *block, uint32_t seen) {
    return block > raw->blocks.items && !block->rows && block[-1].rows &&
           raw->format != FORMAT_CSV && block[-1].file != block->file &&
           block[-1].step == block->step && seen != raw->blocks.count - 1;
}

static void key_word(RowParser *parser, const Interner *words, size_t slot) {
    if (words->names.count && !isnan(parser->row.items[slot]))
        parser->row_key.items[slot] = words->names.items[(uint32_t)parser->row.items[slot]].key;
}

// A word's index depends on the order of rows, so its own key stands in for that.
static void hash_row(RowParser *parser, const RowBlock *block) {
    RawTrajectory *raw = parser->raw;
    uint64_t *key = parser->row_key.items;
    size_t width = parser->row.count;
    double clock =
        raw->format == FORMAT_CSV ? number_or(block->time, block->step) : (double)raw->blocks.count;
    memcpy(key, parser->row.items, width * sizeof *key);
    memcpy(key + width, &clock, sizeof clock);
    key[0] = parser->id_key;
    key_word(parser, &raw->types, raw->slot[ROLE_TYPE]);
    for (size_t i = 0; i < raw->extras.count; i++)
        key_word(parser, &raw->extras.items[i].words, raw->extras.items[i].slot);
    Hash hash = hash_bytes(key, (width + 1) * sizeof *key);
    raw->rows_hash.high += hash.high;
    raw->rows_hash.low += hash.low;
}

bool row_parser_add_row(RowParser *parser, Error *error) {
    RawTrajectory *raw = parser->raw;
    if (parser->fields.count != parser->columns.headings.count)
        return fail_ragged(parser, error);
    if (!parser->bindings.count && !row_parser_bind_columns(parser, error))
        return false;
    RowBlock *block = &raw->blocks.items[raw->blocks.count - 1];
    uint32_t body;
    if (!row_parser_read_fields(parser, block, &body, error) ||
        !row_normalize(parser, &raw->cells.items[block->cell], error))
        return false;
    parser->row.items[0] = body;
    if (body == raw->bodies.count && !row_parser_add_body(parser, block, error))
        return false;
    uint32_t *seen = &raw->last_seen.items[body];
    if (*seen == raw->blocks.count)
        return fail_duplicate(parser, block, body, error);
    if (is_part_of_a_snapshot(raw, block, *seen))
        return FAIL(error, "this file has the same step as the one before, with other bodies; "
                           "dump all processes into one file, with no %% in its name");
    *seen = (uint32_t)raw->blocks.count;
    if (!block->rows)
        parser->row_lines.count = 0;
    ARRAY_PUSH(parser->row_lines, (RowLine){body, (uint32_t)(parser->reader->line - block->line)});
    parser->previous_body = body + 1;
    block->rows++;
    hash_row(parser, block);

    return row_check_against_first(parser, body, error) &&
           row_store_add(&raw->store, parser->row.items, error);
}

static bool add_cell(RowParser *parser, const Cell *given, Error *error) {
    RawTrajectory *raw = parser->raw;
    const Aabb3d *periodic = parser->options->periodic;
    Cell cell = given && !periodic ? *given : (Cell){0};
    if (given && periodic && parser->columns.scaled)
        return FAIL(error, "trajectory.periodic cannot replace the cell of scaled coordinates");
    for (int axis = 0; periodic && axis < 3; axis++) {
        double length = vec3_at(vec3_sub(periodic->max, periodic->min), axis);
        cell.origin = periodic->min;
        cell.edges[axis] = vec3_scale(vec3_axis(axis), length);
        cell.wraps |= (uint64_t)(length > 0) << axis;
    }
    cell_scale(&cell, parser->scale);
    double extent = vec3_length(cell.origin);
    for (int edge = 0; edge < 3; edge++)
        extent += vec3_length(cell.edges[edge]);
    raw->periodic_axes |= cell.wraps;
    cell.wraps &= ~(uint64_t)parser->columns.unwrapped;
    size_t count = raw->cells.count;
    if (!count || !cell_equal(&raw->cells.items[count - 1], &cell))
        ARRAY_PUSH(raw->cells, cell);
    return extent < 1e50 || FAIL(error, "the cell is too large");
}

void row_parser_note_order(RowParser *parser, double time, double step) {
    const RawTrajectory *raw = parser->raw;
    if (!raw->blocks.count)
        return;
    const RowBlock *latest = &raw->blocks.items[raw->blocks.count - 1];
    parser->is_ordered &= isnan(time) ? !(step <= latest->step) : time > latest->time;
    parser->steps_rise &= step > latest->step;
}

bool row_parser_begin_block(RowParser *parser, double time, double step, const Cell *cell,
                            Error *error) {
    RawTrajectory *raw = parser->raw;
    if (raw->blocks.count == MAX_FRAMES)
        return FAIL(error, "more than the limit of %d snapshots%s", MAX_FRAMES,
                    parser->is_ordered ? "" : ", or of rows out of order; sort the table by time");
    if (!add_cell(parser, cell, error))
        return false;
    ARRAY_PUSH(raw->blocks, (RowBlock){time, step, raw->store.rows, parser->reader->line, 0,
                                       (uint32_t)raw->cells.count - 1, parser->file,
                                       (uint32_t)raw->bodies.count});
    return true;
}

bool row_parser_row_is_truncated(const RowParser *parser) {
    const LineReader *reader = parser->reader;
    size_t fields = parser->fields.count, columns = parser->columns.headings.count;
    if (!reader->unterminated || fields > columns)
        return false;
    if (reader->cut || fields < columns)
        return true;
    // Such as "-" or "1.5e".
    StringView last = parser->fields.items[fields - 1];
    return last.length && strchr("+-.0123456789", *last.at) &&
           strchr("+-.eE", last.at[last.length - 1]) && !decimal_is_number(last);
}

void row_parser_warn_if_unterminated(const RowParser *parser) {
    const LineReader *reader = parser->reader;
    if (!reader->unterminated || parser->fields.count != parser->columns.headings.count)
        return;
    // LAMMPS itself ends every line, but people and their scripts often do not.
    progress_warn(parser->progress,
                  parser->raw->format == FORMAT_LAMMPS ? WARNING_INCOMPLETE : WARNING_ORDINARY,
                  "%s:%ld: the last line has no line end, so its last cell, \"%.*s\", may be "
                  "cut short; using it as it is",
                  reader->name, reader->line,
                  SV_SHOWN(parser->fields.items[parser->fields.count - 1]));
}

// Among millions of ids in no order, each look-up misses the cache, so it starts a row early.
static void prefetch_next_id(const RowParser *parser) {
    enum { MIN_IDS = 1 << 18 };
    const Indices *by_number = &parser->raw->ids.by_number;
    const Bytes *text = &parser->reader->text;
    if (by_number->count < MIN_IDS || parser->columns.of[ROLE_ID] != 0)
        return;
    size_t id = 0;
    for (size_t i = parser->reader->next_offset; i < text->count && is_digit((char)text->items[i]);
         i++)
        id = id * 10 + text->items[i] - '0';
    if (id < by_number->count)
        prefetch(&by_number->items[id]);
}

bool row_parser_read_rows(RowParser *parser, uint64_t count, const char *next_header,
                          Error *error) {
    bool may_quote = parser->raw->format == FORMAT_XYZ;
    for (uint64_t done = 0; done < count; done++) {
        StringView line;
        if (!line_reader_next_nonblank(parser->reader, &line))
            return row_parser_mark_truncated(parser, true);
        if (next_header && *line.at == *next_header && sv_starts_with(line, next_header))
            return FAIL(error, "the snapshot above should have %" PRIu64 " rows, but has %" PRIu64,
                        count, done);
        prefetch_next_id(parser);
        if (!may_quote || !memchr(line.at, '"', line.length))
            sv_split(line, &parser->fields);
        else if (!sv_split_quoted(line, ' ', &parser->fields))
            return parser->reader->unterminated ? row_parser_mark_truncated(parser, true)
                                                : FAIL(error, "a quote is never closed");
        if (row_parser_row_is_truncated(parser))
            return row_parser_mark_truncated(parser, true);
        row_parser_warn_if_unterminated(parser);
        if (!row_parser_add_row(parser, error))
            return false;
    }
    return true;
}

bool row_parser_mark_truncated(RowParser *parser, bool drops_block) {
    RawTrajectory *raw = parser->raw;
    raw->truncated = true;
    if (drops_block)
        raw->bodies.count = raw->blocks.items[--raw->blocks.count].bodies_before;
    return true;
}

void row_parser_free(RowParser *parser) {
    free(parser->fields.items);
    free(parser->header.items);
    free(parser->values.items);
    free(parser->bindings.items);
    free(parser->row.items);
    free(parser->row_lines.items);
    free(parser->row_key.items);
    columns_free(&parser->columns);
}
