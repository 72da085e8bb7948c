#include "io/trajectory/row_parser.h"

#include "core/model/input_limits.h"
#include "io/trajectory/row_check.h"

#include <inttypes.h>

bool intake_set_columns(Intake *intake, Error *error) {
    Bytes header = {0};
    for (size_t i = 0; i < intake->cells.count; i++) {
        bytes_append(&header, intake->cells.items[i].at, intake->cells.items[i].length);
        ARRAY_PUSH(header, '\n');
    }
    bool is_same = header.count && header.count == intake->header.count &&
                   memcmp(header.items, intake->header.items, header.count) == 0;
    free(intake->header.items);
    intake->header = header;
    if (is_same)
        return true;
    intake->routes.count = 0;
    columns_free(&intake->columns);
    return columns_read(&intake->columns, &intake->cells, intake->recording->format,
                        intake->options, error);
}

static Extra *find_extra(const RawTrajectory *recording, const char *name) {
    for (size_t i = 0; i < recording->extras.count; i++)
        if (strcmp(recording->extras.items[i].name, name) == 0)
            return &recording->extras.items[i];
    return NULL;
}

static char *copy_heading(Columns *columns, Heading heading) {
    if (heading.role < ROLES)
        columns->of[heading.role] = (int)columns->headings.count;
    heading.name = text_format("%s", heading.name);
    heading.unit = text_format("%s", heading.unit);
    ARRAY_PUSH(columns->headings, heading);
    return heading.name;
}

// Gives a slot in the stored row to each column that no earlier snapshot had.
static void extend_layout(RawTrajectory *recording, const Columns *columns) {
    Columns *all = &recording->columns;
    size_t old_width = recording->store.width, width = old_width ? old_width : 1;
    if (!old_width) {
        *all = *columns;
        memset(&all->headings, 0, sizeof all->headings);
        memset(all->of, -1, sizeof all->of);
    }
    for (Role role = 0; role < ROLES; role++) {
        if (columns_have(columns, role) && !columns_have(all, role))
            copy_heading(all, *columns_heading(columns, role));
        bool is_derived = role <= ROLE_Z || (role <= ROLE_QZ && columns_have(columns, ROLE_R11));
        if (role >= ROLE_X && !recording->slot[role] && (is_derived || columns_have(columns, role)))
            recording->slot[role] = width++;
    }
    for (size_t i = 0; i < columns->headings.count; i++) {
        Heading heading = columns->headings.items[i];
        if (heading.role == ROLE_VALUE && !find_extra(recording, heading.name))
            ARRAY_PUSH(recording->extras, (Extra){copy_heading(all, heading), width++});
    }
    if (width == old_width)
        return;
    row_store_set_width(&recording->store, width);
    size_t bodies = old_width ? recording->first_rows.count / old_width : 0;
    ARRAY_RESIZE(recording->first_rows, bodies * width);
    rows_widen(recording->first_rows.items, bodies, old_width, width);
}

// Other columns may come and go; a snapshot that lacks one has empty cells there.
static bool check_layout(const Columns *all, const Columns *columns, Error *error) {
    for (Role role = 0; role <= ROLE_Z; role++)
        if (columns_have(columns, role) != columns_have(all, role))
            return FAIL(error, "only some snapshots have a column for %s", role_name(role));
    if (columns->unwrapped != all->unwrapped)
        return FAIL(error, "only some snapshots have unwrapped positions");
    return !columns->length_unit || !all->length_unit || columns->length_unit == all->length_unit ||
           FAIL(error, "lengths are in %s here, but in %s before", columns->length_unit,
                all->length_unit);
}

static bool plan_routes(Intake *intake, Error *error) {
    RawTrajectory *recording = intake->recording;
    const Columns *columns = &intake->columns;
    if (recording->store.width && !check_layout(&recording->columns, columns, error))
        return false;
    extend_layout(recording, columns);
    if (recording->columns.headings.count > MAX_COLUMNS)
        return FAIL(error, "more than the limit of %d columns", MAX_COLUMNS);
    for (size_t i = 0; i < columns->headings.count; i++) {
        const Heading *heading = &columns->headings.items[i];
        Route route = {heading->role};
        route.extra = route.role == ROLE_VALUE ? find_extra(recording, heading->name) : NULL;
        route.slot = route.extra          ? route.extra->slot
                     : route.role < ROLES ? recording->slot[route.role]
                                          : 0;
        row_bound_route(intake, &route);
        route.factor *= heading->factor;
        ARRAY_PUSH(intake->routes, route);
    }
    ARRAY_RESIZE(intake->row, recording->store.width);
    rows_widen(intake->row.items, 1, 0, recording->store.width);
    ARRAY_RESIZE(intake->row_key, recording->store.width + 1);
    return true;
}

// A new body goes after the one in the row above, or at the top if it heads a later snapshot.
static bool add_track(Intake *intake, const Stretch *stretch, Error *error) {
    RawTrajectory *recording = intake->recording;
    if (recording->tracks.count == MAX_BODIES)
        return FAIL(error, "more than the limit of %d bodies", MAX_BODIES);
    ARRAY_PUSH(recording->tracks, (Track){0});
    ARRAY_PUSH(recording->last_seen, 0);
    uint32_t *link = intake->previous_body && (stretch->rows || !intake->is_ordered)
                         ? &recording->tracks.items[intake->previous_body - 1].next
                         : &recording->first_track;
    recording->tracks.items[recording->tracks.count - 1].next = *link;
    *link = (uint32_t)recording->tracks.count;
    size_t width = intake->row.count, end = recording->first_rows.count + width;
    ARRAY_RESIZE(recording->first_rows, end);
    memcpy(recording->first_rows.items + end - width, intake->row.items, width * sizeof(double));
    return true;
}

static bool fail_ragged(const Intake *intake, Error *error) {
    size_t cells = intake->cells.count, columns = intake->columns.headings.count;
    return FAIL(error, "a ragged row: it has %zu cells, but there are %zu columns", cells, columns);
}

static bool fail_duplicate(const Intake *intake, const Stretch *stretch, uint32_t body,
                           Error *error) {
    const RowLine *first = intake->row_lines.items;
    while (first->body != body)
        first++;
    const Columns *columns = &intake->columns;
    const char *column = columns->headings.items[columns->of[ROLE_ID]].name;
    Bytes advice = {0};
    if (intake->recording->format == FORMAT_CSV && isnan(stretch->time) && isnan(stretch->step))
        text_append(&advice, ". No column gives the time; name it with --columns time=COLUMN");
    else if (strcmp(column, role_name(ROLE_ID)) != 0)
        text_append(&advice, ". If \"%s\" is no id, add --columns 'value=%s'", column, column);
    error_set(error, "duplicate id \"%s\": line %ld has it too, in the same snapshot%s",
              intake->recording->ids.names.items[body].text, stretch->line + first->lines_on,
              advice.count ? (char *)advice.items : "");
    free(advice.items);
    return false;
}

// With one file for each process, every file of a step has other bodies.
static bool is_part_of_a_snapshot(const RawTrajectory *recording, const Stretch *stretch,
                                  uint32_t seen) {
    return stretch > recording->stretches.items && !stretch->rows && stretch[-1].rows &&
           recording->format != FORMAT_CSV && stretch[-1].file != stretch->file &&
           stretch[-1].step == stretch->step && seen != recording->stretches.count - 1;
}

static void key_word(Intake *intake, const Roster *words, size_t slot) {
    if (words->names.count && !isnan(intake->row.items[slot]))
        intake->row_key.items[slot] = words->names.items[(size_t)intake->row.items[slot]].key;
}

// A word's index depends on the order of rows, so its own key stands in for that.
static void hash_row(Intake *intake, const Stretch *stretch) {
    RawTrajectory *recording = intake->recording;
    uint64_t *key = intake->row_key.items;
    size_t width = intake->row.count;
    double moment = recording->format == FORMAT_CSV ? number_or(stretch->time, stretch->step)
                                                    : (double)recording->stretches.count;
    memcpy(key, intake->row.items, width * sizeof *key);
    memcpy(key + width, &moment, sizeof moment);
    key[0] = intake->id_key;
    key_word(intake, &recording->types, recording->slot[ROLE_TYPE]);
    for (size_t i = 0; i < recording->extras.count; i++)
        key_word(intake, &recording->extras.items[i].words, recording->extras.items[i].slot);
    Hash hash = hash_bytes(key, (width + 1) * sizeof *key);
    recording->rows_hash.high += hash.high;
    recording->rows_hash.low += hash.low;
}

bool intake_row(Intake *intake, Error *error) {
    RawTrajectory *recording = intake->recording;
    if (intake->cells.count != intake->columns.headings.count)
        return fail_ragged(intake, error);
    if (!intake->routes.count && !plan_routes(intake, error))
        return false;
    Stretch *stretch = &recording->stretches.items[recording->stretches.count - 1];
    uint32_t body;
    if (!intake_read_cells(intake, stretch, &body, error) ||
        !row_settle(intake, &recording->cells.items[stretch->cell], error))
        return false;
    intake->row.items[0] = body;
    if (body == recording->tracks.count && !add_track(intake, stretch, error))
        return false;
    uint32_t *seen = &recording->last_seen.items[body];
    if (*seen == recording->stretches.count)
        return fail_duplicate(intake, stretch, body, error);
    if (is_part_of_a_snapshot(recording, stretch, *seen))
        return FAIL(error, "this file has the same step as the one before, with other bodies; "
                           "dump all processes into one file, with no %% in its name");
    *seen = (uint32_t)recording->stretches.count;
    if (!stretch->rows)
        intake->row_lines.count = 0;
    ARRAY_PUSH(intake->row_lines,
               (RowLine){body, (uint32_t)(intake->reader->line - stretch->line)});
    intake->previous_body = body + 1;
    stretch->rows++;
    hash_row(intake, stretch);

    return row_compare_with_first(intake, body, error) &&
           row_store_add(&recording->store, intake->row.items, error);
}

static bool add_cell(Intake *intake, const Cell *given, Error *error) {
    RawTrajectory *recording = intake->recording;
    const Aabb3d *periodic = intake->options->periodic;
    Cell cell = given && !periodic ? *given : (Cell){0};
    if (given && periodic && intake->columns.scaled)
        return FAIL(error, "trajectory.periodic cannot replace the cell of scaled coordinates");
    for (int axis = 0; periodic && axis < 3; axis++) {
        double length = vec3_at(vec3_sub(periodic->max, periodic->min), axis);
        cell.origin = periodic->min;
        cell.edges[axis] = vec3_scale(vec3_axis(axis), length);
        cell.wraps |= (uint64_t)(length > 0) << axis;
    }
    cell_scale(&cell, intake->scale);
    double reach = vec3_length(cell.origin);
    for (int edge = 0; edge < 3; edge++)
        reach += vec3_length(cell.edges[edge]);
    recording->periodic_axes |= cell.wraps;
    cell.wraps &= ~(uint64_t)intake->columns.unwrapped;
    size_t count = recording->cells.count;
    if (!count || !cell_equal(&recording->cells.items[count - 1], &cell))
        ARRAY_PUSH(recording->cells, cell);
    return reach < 1e50 || FAIL(error, "the cell is too large");
}

bool intake_begin(Intake *intake, double time, double step, const Cell *cell, Error *error) {
    RawTrajectory *recording = intake->recording;
    if (recording->stretches.count == MAX_FRAMES)
        return FAIL(error, "more than the limit of %d snapshots%s", MAX_FRAMES,
                    intake->is_ordered ? "" : ", or of rows out of order; sort the table by time");
    if (!add_cell(intake, cell, error))
        return false;
    ARRAY_PUSH(recording->stretches,
               (Stretch){time, step, recording->store.rows, intake->reader->line, 0,
                         (uint32_t)recording->cells.count - 1, intake->file,
                         (uint32_t)recording->tracks.count});
    return true;
}

bool intake_row_is_cut(const Intake *intake) {
    const LineReader *reader = intake->reader;
    size_t cells = intake->cells.count, columns = intake->columns.headings.count;
    if (!reader->unterminated || cells > columns)
        return false;
    if (reader->cut || cells < columns)
        return true;
    // Such as "-" or "1.5e".
    StringView last = intake->cells.items[cells - 1];
    return last.length && strchr("+-.0123456789", *last.at) &&
           strchr("+-.eE", last.at[last.length - 1]) && !decimal_is_number(last);
}

void intake_warn_of_last_cell(const Intake *intake) {
    const LineReader *reader = intake->reader;
    if (!reader->unterminated || intake->cells.count != intake->columns.headings.count)
        return;
    // LAMMPS itself ends every line, but people and their scripts often do not.
    progress_warn(
        intake->progress,
        intake->recording->format == FORMAT_LAMMPS ? WARNING_SHORT_RESULT : WARNING_ORDINARY,
        "%s:%ld: the last line has no line end, so its last cell, \"%.*s\", may be "
        "cut short; using it as it is",
        reader->name, reader->line, WORD_SHOWN(intake->cells.items[intake->cells.count - 1]));
}

bool intake_counted_rows(Intake *intake, uint64_t count, const char *intruder, Error *error) {
    bool may_quote = intake->recording->format == FORMAT_XYZ;
    for (uint64_t done = 0; done < count; done++) {
        StringView line;
        if (!line_reader_next_filled(intake->reader, &line))
            return intake_cut(intake, true);
        if (intruder && *line.at == *intruder && word_starts(line, intruder))
            return FAIL(error, "the snapshot above should have %" PRIu64 " rows, but has %" PRIu64,
                        count, done);
        if (!may_quote || !memchr(line.at, '"', line.length))
            words_split(line, &intake->cells);
        else if (!words_split_quoted(line, ' ', &intake->cells))
            return intake->reader->unterminated ? intake_cut(intake, true)
                                                : FAIL(error, "a quote is never closed");
        if (intake_row_is_cut(intake))
            return intake_cut(intake, true);
        intake_warn_of_last_cell(intake);
        if (!intake_row(intake, error))
            return false;
    }
    return true;
}

bool intake_cut(Intake *intake, bool spoils_stretch) {
    RawTrajectory *recording = intake->recording;
    recording->cut_short = true;
    if (spoils_stretch)
        recording->tracks.count =
            recording->stretches.items[--recording->stretches.count].bodies_before;
    return true;
}

void intake_free(Intake *intake) {
    free(intake->cells.items);
    free(intake->header.items);
    free(intake->routes.items);
    free(intake->row.items);
    free(intake->row_lines.items);
    free(intake->row_key.items);
    columns_free(&intake->columns);
}
