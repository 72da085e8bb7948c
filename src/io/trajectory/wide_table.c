// Finds the bodies that a wide table's header names, and the columns of each.
#include "io/trajectory/wide_table.h"

#include "io/trajectory/column_roles.h"
#include "io/trajectory/units.h"

enum { MAX_WIDE_COLUMNS = 10000 };

typedef enum { BODY_FIRST, BODY_LAST } NameOrder;

// "link1_x" or "x1", with no unit.
typedef struct {
    StringView body, field;
} SplitName;

static bool is_separator(char letter) { return letter && strchr("_./: -", letter); }

// Takes `length` bytes for the body. The field is empty if the name does not divide there.
static SplitName split_at(StringView name, size_t length, NameOrder order) {
    if (!length || length >= name.length)
        return (SplitName){0};
    if (order == BODY_FIRST)
        return (SplitName){{name.at, length},
                           sv_skip(name, is_separator(name.at[length]) ? length + 1 : name.length)};
    size_t start = name.length - length;
    bool starts_number = is_digit(name.at[start]) && !is_digit(name.at[start - 1]);
    return (SplitName){sv_skip(name, start),
                       {name.at, is_separator(name.at[start - 1]) ? start - 1
                                 : starts_number                  ? start
                                                                  : 0}};
}

// As in "link1_force_x", which is not the x of a body "link1_force".
static bool names_a_vector(StringView body) {
    size_t start = body.length;
    while (start && !is_separator(body.at[start - 1]))
        start--;
    StringView word = sv_skip(body, start);
    return sv_index_in(word, "vel|velocity|acc|accel|acceleration|force|torque|omega|gyro|mag|"
                             "linear|angular|orientation|quat|quaternion|rot|rotation|size|scale|"
                             "momentum|moment|normal|dot|ddot|err|error|std|var") >= 0 ||
           (start && sv_index_in(word, "q|v|w|f") >= 0);
}

static bool is_same(StringView a, StringView b) {
    return a.length == b.length && memcmp(a.at, b.at, a.length) == 0;
}

// The shortest name of a body whose column for the role this is, or an empty one.
static StringView body_with_role(StringView heading, Role role, NameOrder order) {
    StringView unit, name = unit_split_bracketed(heading, &unit);
    for (size_t length = 1; length < name.length && name.length <= MAX_NAME_BYTES; length++) {
        SplitName split = split_at(name, length, order);
        if (split.field.length && column_name_rank(split.field, role) >= 0)
            return names_a_vector(split.body) ? (StringView){0} : split.body;
    }
    return (StringView){0};
}

static size_t find_or_add(TextList *list, StringView text) {
    for (size_t i = 0; i < list->count; i++)
        if (is_same(sv_from(list->items[i]), text))
            return i;
    return ARRAY_PUSH(*list, text_format("%.*s", (int)text.length, text.at));
}

// Those that have both an x and a y.
static void find_bodies(WideTable *table, const StringViews *names, NameOrder order) {
    StringViews with_y = {0};
    for (size_t i = 0; i < names->count; i++)
        ARRAY_PUSH(with_y, body_with_role(names->items[i], ROLE_Y, order));
    for (size_t i = 0; i < names->count; i++) {
        StringView body = body_with_role(names->items[i], ROLE_X, order);
        for (size_t k = 0; body.length && k < with_y.count; k++)
            if (is_same(body, with_y.items[k]))
                find_or_add(&table->bodies, body);
    }
    free(with_y.items);
}

// p_x, v_x and q_x are one body's position, velocity and quaternion, and not three bodies.
static void drop_state_vectors(TextList *bodies, const StringViews *names) {
    bool has_quaternion = false;
    for (size_t i = 0; i < names->count; i++)
        has_quaternion |= column_name_rank(names->items[i], ROLE_QW) >= 0;
    size_t letters = 0, position_and_velocity = 0, kept = 0;
    for (size_t i = 0; i < bodies->count; i++) {
        letters += sv_index_in(sv_from(bodies->items[i]), "p|q|v|w|a|f") >= 0;
        position_and_velocity += sv_index_in(sv_from(bodies->items[i]), "p|v") >= 0;
    }
    bool is_state = letters == bodies->count && position_and_velocity == 2;
    for (size_t i = 0; i < bodies->count; i++) {
        StringView body = sv_from(bodies->items[i]);
        if ((is_state && sv_index_in(body, "p") < 0) ||
            (has_quaternion && sv_index_in(body, "q") >= 0))
            free(bodies->items[i]);
        else
            bodies->items[kept++] = bodies->items[i];
    }
    bodies->count = kept;
}

// A column's body, or -1 if all share it, and its place among the headings of a body's row.
typedef struct {
    int body;
    size_t heading;
} ColumnOwner;

// Of bodies such as "arm" and "arm_tip", the longest that fits is the owner.
static ColumnOwner find_owner(WideTable *table, StringView heading, NameOrder order) {
    StringView unit, name = unit_split_bracketed(heading, &unit);
    SplitName best = {.field = name};
    int owner = -1;
    for (size_t body = 0; body < table->bodies.count; body++) {
        StringView wanted = sv_from(table->bodies.items[body]);
        SplitName split = split_at(name, wanted.length, order);
        if (split.field.length && wanted.length > best.body.length && is_same(split.body, wanted)) {
            best = split;
            owner = (int)body;
        }
    }
    char *own = text_format(unit.length ? "%.*s (%.*s)" : "%.*s%.*s", (int)best.field.length,
                            best.field.at, (int)unit.length, unit.at);
    size_t index = find_or_add(&table->headings, sv_from(own));
    free(own);
    for (int axis = 0; owner >= 0 && axis < 3; axis++)
        if (!table->position[axis] && column_name_rank(best.field, (Role)(ROLE_X + axis)) >= 0)
            table->position[axis] = index;
    return (ColumnOwner){owner, index};
}

// A body's own column goes before a shared one of the same name.
static void map_columns(WideTable *table, const StringViews *names, NameOrder order) {
    ColumnOwner *owners = memory_new(names->count, sizeof *owners);
    ARRAY_PUSH(table->headings, text_format("%s", role_name(ROLE_ID)));
    for (size_t i = 0; i < names->count; i++)
        owners[i] = find_owner(table, names->items[i], order);
    size_t headings = table->headings.count;
    ARRAY_RESIZE(table->sources, table->bodies.count * headings);
    memset(table->sources.items, -1, table->sources.count * sizeof(int));
    for (size_t body = 0; body < table->bodies.count; body++) {
        int *sources = table->sources.items + body * headings;
        for (size_t i = 0; i < names->count; i++)
            if (owners[i].body == (int)body ||
                (owners[i].body < 0 && sources[owners[i].heading] < 0))
                sources[owners[i].heading] = (int)i;
    }
    free(owners);
}

bool wide_table_read_header(WideTable *table, StringViews *names) {
    for (NameOrder order = BODY_FIRST; names->count <= MAX_WIDE_COLUMNS && order <= BODY_LAST;
         order++) {
        find_bodies(table, names, order);
        drop_state_vectors(&table->bodies, names);
        if (!table->bodies.count)
            continue;
        table->width = names->count;
        map_columns(table, names, order);
        names->count = 0;
        for (size_t i = 0; i < table->headings.count; i++)
            ARRAY_PUSH(*names, sv_from(table->headings.items[i]));
        return true;
    }
    wide_table_free(table);
    return false;
}

static bool is_missing(StringView cell) { return !cell.length || sv_index_in(cell, "nan|NA") >= 0; }

bool wide_table_row(const WideTable *table, size_t body, StringViews *fields) {
    static char zero[] = "0";
    const int *sources = table->sources.items + body * table->headings.count;
    ARRAY_RESIZE(*fields, table->headings.count);
    fields->items[0] = sv_from(table->bodies.items[body]);
    for (size_t i = 1; i < fields->count; i++)
        fields->items[i] = sources[i] >= 0 ? table->cells.items[sources[i]]
                                           : (StringView){zero, i == table->position[2]};
    return !is_missing(fields->items[table->position[0]]) ||
           !is_missing(fields->items[table->position[1]]);
}

bool wide_table_units(const WideTable *table, StringViews *units) {
    units->count = 0;
    ARRAY_EXTEND(*units, table->headings.count);
    for (size_t i = 0; units->count && i < table->sources.count; i++) {
        if (table->sources.items[i] < 0)
            continue;
        StringView *unit = &units->items[i % units->count],
                   own = table->cells.items[table->sources.items[i]];
        if (unit->length && own.length && !is_same(*unit, own))
            return false;
        *unit = own.length ? own : *unit;
    }
    return true;
}

void wide_table_free(WideTable *table) {
    text_list_free(&table->bodies);
    text_list_free(&table->headings);
    free(table->sources.items);
    free(table->cells.items);
    *table = (WideTable){0};
}
