// Names a column for each part of each array's items, and has the row parser give them roles.
#include "io/trajectory/array_reader.h"
#include "io/trajectory/column_roles.h"
#include "io/trajectory/units.h"

// The first role of a vector whose parts have the roles' own names, or ROLES.
static Role first_role(const NamedArray *array) {
    switch (array->meaning) {
    case MEANING_POSITION:
        return ROLE_X;
    case MEANING_VELOCITY:
        return ROLE_VX;
    case MEANING_SPIN:
        return ROLE_WX;
    case MEANING_SIZE:
        return ROLE_SX;
    case MEANING_ORIENTATION:
        return array_item_size(array) == 9 ? ROLE_R11 : ROLES;
    default:
        return ROLES;
    }
}

// A table knows the singular.
static StringView column_stem(const NamedArray *array, StringView name) {
    bool is_plural = array->meaning != MEANING_VALUE && array->rank >= 0 &&
                     sv_index_in(name, "times|steps|types|diameters|elements") >= 0;
    return (StringView){name.at, name.length - is_plural};
}

static char *name_column(const NamedArray *array, size_t part, size_t parts) {
    StringView unit, stem = column_stem(array, unit_split_bracketed(sv_from(array->label), &unit));
    Bytes name = {0};
    Role first = first_role(array);
    if (first < ROLES)
        text_append(&name, "%s", role_name((Role)(first + part)));
    else if (array->meaning == MEANING_ORIENTATION || array->meaning == MEANING_COLOR)
        text_append(&name, "%s", meaning_name(array->meaning));
    else if (array->is_scalar && array->rank >= 0 && sv_equals(stem, "symbols")) // as in ASE
        text_append(&name, "element");
    else
        text_append(&name, "%.*s", (int)stem.length, stem.at);
    if (first == ROLES && parts > 1)
        text_append(&name, "_%zu", part + 1);
    if (unit.length)
        text_append(&name, " (%.*s)", (int)unit.length, unit.at);
    return (char *)name.items;
}

static const NamedArray *find_labels(const ArrayReader *reader, const NamedArray *array) {
    size_t length = strlen(array->label);
    for (size_t i = 0; !npy_is_string(array->npy.type) && i < reader->arrays.count; i++) {
        const NamedArray *labels = &reader->arrays.items[i];
        if (labels->meaning == MEANING_LABELS &&
            strlen(labels->label) == length + strlen("_labels") &&
            strncmp(labels->label, array->label, length) == 0)
            return labels;
    }
    return NULL;
}

// One `name`, `g` or `R` for the whole run is a setting that was saved, and no id, colour or
// radius.
static bool is_plain_value(const ArrayReader *reader, const NamedArray *array) {
    StringView name = sv_from(array->label);
    bool is_shared = array->meaning == MEANING_COLUMN && !array->is_scalar && !array->by_body &&
                     !array->by_frame && reader->bodies > 1;
    return array->meaning == MEANING_VALUE ||
           (is_shared && (column_name_rank(name, ROLE_ID) >= 0 ||
                          (name.length == 1 && strchr("gbGBRM", *name.at))));
}

static void add_columns(ArrayReader *reader, const NamedArray *array, TextList *names) {
    size_t parts = array_item_size(array);
    if (array->meaning == MEANING_COLOR && parts == 4)
        parts = 3;
    for (size_t part = 0; part < parts && names->count <= MAX_COLUMNS; part++) {
        char *name = name_column(array, part, parts);
        ARRAY_PUSH(*names, name);
        ARRAY_PUSH(reader->columns, (ArrayColumn){array, find_labels(reader, array),
                                                  array_part_offset(array, part)});
        if (is_plain_value(reader, array))
            ARRAY_PUSH(reader->parser->values, (uint32_t)names->count - 1);
    }
}

static bool read_names(ArrayReader *reader, const TextList *names, const Bytes *assignments,
                       Error *error) {
    RowParser *parser = reader->parser;
    const Trajectory *given = parser->options;
    Trajectory options = *given;
    if (!columns_listed(given))
        options.columns = assignments->count ? (const char *)assignments->items : NULL;
    parser->fields.count = 0;
    for (size_t i = 0; i < names->count; i++)
        ARRAY_PUSH(parser->fields, sv_from(names->items[i]));
    parser->options = &options;
    bool ok = row_parser_set_columns(parser, error);
    parser->options = given;
    return ok && (parser->bindings.count || row_parser_bind_columns(parser, error));
}

// The first array to fill a value decides whether it holds numbers or words.
static void prepare_slots(ArrayReader *reader) {
    const RowParser *parser = reader->parser;
    Indices *empty = &reader->empty_slots;
    empty->count = 0;
    ARRAY_EXTEND(*empty, parser->raw->store.width);
    for (size_t i = 0; i < reader->columns.count; i++) {
        const ArrayColumn *column = &reader->columns.items[i];
        const ColumnBinding *binding = &parser->bindings.items[i];
        empty->items[binding->slot] = true;
        if (binding->extra && binding->extra->kind == EXTRA_EMPTY)
            binding->extra->kind = column->labels || npy_is_string(column->array->npy.type)
                                       ? EXTRA_WORDS
                                       : EXTRA_NUMBERS;
    }
    size_t count = 0;
    for (uint32_t slot = 1; slot < empty->count; slot++)
        if (!empty->items[slot])
            empty->items[count++] = slot;
    empty->count = count;
}

void arrays_free_columns(ArrayReader *reader) {
    for (size_t i = 0; i < reader->columns.count; i++)
        free(reader->columns.items[i].known.items);
    reader->columns.count = 0;
}

bool arrays_set_columns(ArrayReader *reader, Error *error) {
    arrays_free_columns(reader);
    TextList names = {0};
    Bytes assignments = {0};
    reader->parser->values.count = 0;
    // With the positions first, a capital T is never taken for the time unasked.
    add_columns(reader, reader->leader, &names);
    for (size_t i = 0; i < reader->arrays.count; i++) {
        const NamedArray *array = &reader->arrays.items[i];
        if (array != reader->leader && array->meaning < MEANING_PRESENT)
            add_columns(reader, array, &names);
    }
    arrays_pass_assignments(reader, &assignments);
    if (assignments.count)
        assignments.items[--assignments.count] = '\0';
    bool ok = read_names(reader, &names, &assignments, error);
    if (ok)
        prepare_slots(reader);
    text_list_free(&names);
    free(assignments.items);
    return ok;
}
