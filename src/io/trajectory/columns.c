// Reads a header, and applies the roles that the user assigns.
#include "io/trajectory/column_roles.h"

#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/units.h"

#include <ctype.h>

static bool add_heading(Columns *columns, StringView word, Error *error) {
    StringView unit, name = unit_split_bracketed(word, &unit);
    if (columns->headings.count == MAX_COLUMNS)
        return FAIL(error, "more than the limit of %d columns", MAX_COLUMNS);
    if (word.length > MAX_NAME_BYTES)
        return FAIL(error, "a column's name is longer than the limit of %d bytes", MAX_NAME_BYTES);
    size_t valid = text_utf8_valid_length((const uint8_t *)word.at, word.length);
    if (valid < word.length)
        return FAIL(error, "byte 0x%02x is not UTF-8 text; save the file as UTF-8",
                    (uint8_t)word.at[valid]);
    ColumnHeading heading = {text_format("%.*s", (int)name.length, name.at),
                             text_format("%.*s", (int)unit.length, unit.at),
                             name.length ? ROLE_VALUE : ROLE_IGNORED, 1};
    for (char *at = heading.name; *at && strcmp(heading.name, "T") != 0; at++)
        *at = (char)((uint8_t)*at < ' ' ? ' ' : tolower((uint8_t)*at));
    ARRAY_PUSH(columns->headings, heading);
    return true;
}

void columns_assign(Columns *columns, Role role, int column) {
    columns->headings.items[column].role = role;
    if (role < ROLES)
        columns->of[role] = column;
}

void columns_unassign(Columns *columns, Role role) {
    if (columns_have(columns, role))
        columns->headings.items[columns->of[role]].role = ROLE_VALUE;
    columns->of[role] = -1;
}

int columns_find_unassigned(const Columns *columns, StringView full_name) {
    StringView unit, name = unit_split_bracketed(full_name, &unit);
    int found = -1;
    for (size_t i = 0; i < columns->headings.count; i++) {
        const ColumnHeading *heading = &columns->headings.items[i];
        if (heading->role == ROLE_VALUE && sv_equals(name, heading->name) &&
            (!unit.length || sv_equals(unit, heading->unit)) &&
            (found < 0 ||
             (*name.at == *heading->name && *name.at != *columns->headings.items[found].name)))
            found = (int)i;
    }
    return found;
}

bool columns_fail_with_list(const Columns *columns, Error *error) {
    Bytes names = {0};
    for (size_t i = 0; i < columns->headings.count && names.count < 600; i++)
        text_append(&names, "%s%s", i ? ", " : "", columns->headings.items[i].name);
    Error cause = *error;
    error_set(error, "%.1000s. The columns are: %s", cause.message,
              names.count ? (char *)names.items : "none");
    free(names.items);
    return false;
}

static bool apply_assignment(Columns *columns, StringView item, Error *error) {
    const char *equals = memchr(item.at, '=', item.length);
    size_t length = equals ? (size_t)(equals - item.at) : item.length;
    StringView meaning = sv_trim((StringView){item.at, length});
    StringView name = sv_trim(sv_skip(item, length + (equals != NULL)));
    Role role = 0;
    while (role < ROLES && !sv_equals(meaning, role_name(role)))
        role++;
    if (!equals || (role == ROLES && sv_index_in(meaning, "value|ignore") < 0)) {
        error_set(error, "value or ignore");
        for (int other = ROLES - 1; other >= 0; other--)
            error_prefix(error, "%s, ", role_name((Role)other));
        return FAIL_PREFIXED(error, "\"%.*s\" is not MEANING=COLUMN, where MEANING is ",
                             SV_SHOWN(item));
    }
    if (role < ROLES && columns_have(columns, role))
        return FAIL(error, "%s is given twice", role_name(role));
    int column = columns_find_unassigned(columns, name);
    uint64_t number;
    if (column < 0 && decimal_read_count(name, &number) && number &&
        number <= columns->headings.count && columns->headings.items[number - 1].role >= ROLES)
        column = (int)number - 1;
    if (column < 0) {
        error_set(error, "there is no column \"%.*s\", or it is named twice", SV_SHOWN(name));
        return columns_fail_with_list(columns, error);
    }
    columns_assign(columns,
                   role < ROLES                   ? role
                   : sv_equals(meaning, "ignore") ? ROLE_IGNORED
                                                  : ROLE_KEPT,
                   column);
    return true;
}

// Calls `use` for each item of the user's list.
static bool for_each_item(Columns *columns, const char *list,
                          bool (*use)(Columns *, StringView, Error *), Error *error) {
    char *copy = text_format("%s", list);
    StringViews items = {0};
    bool ok = sv_split_quoted(sv_from(copy), ',', &items) || FAIL(error, "a quote is never closed");
    for (size_t i = 0; ok && i < items.count; i++)
        ok = use(columns, items.items[i], error);
    free(items.items);
    free(copy);
    return ok || FAIL_PREFIXED(error, "--columns: ");
}

static bool check_unique(const Columns *columns, Error *error) {
    const ColumnHeading *headings = columns->headings.items;
    for (size_t i = 0; i < columns->headings.count; i++)
        for (size_t j = 0; headings[i].role == ROLE_VALUE && j < i; j++)
            if (headings[j].role == ROLE_VALUE && strcmp(headings[i].name, headings[j].name) == 0)
                return FAIL(error,
                            "duplicate column \"%s\": columns %zu and %zu. Letter case is ignored; "
                            "to drop one, add --columns ignore=%zu",
                            headings[i].name, j + 1, i + 1, i + 1);
    return true;
}

// LIGGGHTS's tutorials dump "id type type x y z", and so do many who learnt from them.
static void ignore_second_type(Columns *columns) {
    ColumnHeading *headings = columns->headings.items;
    for (size_t i = 1; i < columns->headings.count; i++)
        if (strcmp(headings[i - 1].name, "type") == 0 && strcmp(headings[i].name, "type") == 0)
            headings[i].role = ROLE_IGNORED;
}

size_t columns_listed(const Trajectory *options) {
    size_t count = options->columns && !strchr(options->columns, '=');
    for (const char *at = options->columns; count && *at; at++)
        count += *at == ',';
    return count;
}

bool columns_read(Columns *columns, const StringViews *names, const Indices *values,
                  TrajectoryFormat format, const Trajectory *options, Error *error) {
    *columns = (Columns){0};
    memset(columns->of, -1, sizeof columns->of);
    bool is_listed = columns_listed(options);
    bool ok = !is_listed || for_each_item(columns, options->columns, add_heading, error);
    if (ok && is_listed && columns->headings.count != names->count)
        return FAIL(error, "--columns lists %zu columns, but there are %zu",
                    columns->headings.count, names->count);
    for (size_t i = 0; ok && !is_listed && i < names->count; i++)
        ok = add_heading(columns, names->items[i], error);
    if (format == FORMAT_LAMMPS)
        ignore_second_type(columns);
    ok = ok && (is_listed || !options->columns ||
                for_each_item(columns, options->columns, apply_assignment, error));
    for (size_t i = 0; ok && i < values->count; i++)
        if (columns->headings.items[values->items[i]].role == ROLE_VALUE)
            columns_assign(columns, ROLE_KEPT, (int)values->items[i]);
    return ok && check_unique(columns, error) &&
           columns_guess_roles(columns, format, options->quaternion, error) &&
           check_unique(columns, error);
}

void columns_free(Columns *columns) {
    for (size_t i = 0; i < columns->headings.count; i++) {
        free(columns->headings.items[i].name);
        free(columns->headings.items[i].unit);
    }
    free(columns->headings.items);
    *columns = (Columns){0};
}
