// A field table as a JSON Schema.
#include "scene/fields/fields_describe.h"

#include "core/model/input_limits.h"
#include "scene/fields/table_index.h"

// Adds to `schema` the keywords that constrain a field's value.
typedef void ConstraintWriter(cJSON *schema, const Field *field);

static void add_range(cJSON *schema, double min, double max) {
    cJSON_AddNumberToObject(schema, "minimum", min);
    cJSON_AddNumberToObject(schema, "maximum", max);
}

static void add_number(cJSON *schema, const Field *field) {
    bool is_integer = field->kind == FIELD_INTEGER || (field->flags & INTEGRAL);
    json_add_string(schema, "type", is_integer ? "integer" : "number");
    add_range(schema, field->min, field->max);
}

static void add_string(cJSON *schema, const Field *field) {
    json_add_string(schema, "type", "string");
    cJSON_AddNumberToObject(schema, "minLength", 1);
    cJSON_AddNumberToObject(schema, "maxLength", (double)field_max_bytes(field));
}

// Returns the schema of the items.
static cJSON *add_array(cJSON *schema) {
    json_add_string(schema, "type", "array");
    return cJSON_AddObjectToObject(schema, "items");
}

static void add_vector(cJSON *schema, const Field *field) {
    add_number(add_array(schema), field);
    cJSON_AddNumberToObject(schema, "minItems", 3);
    cJSON_AddNumberToObject(schema, "maxItems", 3);
    if (field->flags & NONZERO)
        cJSON_AddItemToObject(cJSON_AddObjectToObject(schema, "not"), "const",
                              json_vector(vec3_splat(0)));
}

static void add_any_of(cJSON *schema, const Field *field, ConstraintWriter *first,
                       ConstraintWriter *second) {
    cJSON *options = cJSON_AddArrayToObject(schema, "anyOf");
    first(json_append_object(options), field);
    second(json_append_object(options), field);
}

static void add_color(cJSON *schema) {
    cJSON *options = cJSON_AddArrayToObject(schema, "anyOf"), *hex = json_append_object(options);
    json_add_string(hex, "type", "string");
    json_add_string(hex, "pattern", "^#[0-9a-fA-F]{6}$");
    add_vector(json_append_object(options), &(Field){.kind = FIELD_VECTOR, .max = 1});
}

static void add_reference(cJSON *schema, const TableIndex *index, const Field *field) {
    char *target = text_format("#/definitions/%s", table_index_path(index, field->table));
    json_add_string(schema, "$ref", target);
    free(target);
}

static void add_text_or_reference(cJSON *schema, const TableIndex *index, const Field *field) {
    cJSON *options = cJSON_AddArrayToObject(schema, "anyOf");
    json_add_string(json_append_object(options), "type", "string");
    add_reference(json_append_object(options), index, field);
}

// Appends a string to the array under the key, which it adds if that is missing.
static void append_string(cJSON *schema, const char *key, const char *string) {
    cJSON *array = cJSON_GetObjectItemCaseSensitive(schema, key);
    cJSON_AddItemToArray(array ? array : cJSON_AddArrayToObject(schema, key),
                         cJSON_CreateString(string));
}

// The switch has no default, so that the compiler points out a new kind of field.
static void add_constraints(cJSON *schema, const TableIndex *index, const Field *field) {
    switch (field->kind) {
    case FIELD_NUMBER:
    case FIELD_INTEGER:
        add_number(schema, field);
        break;
    case FIELD_BOOL:
    case FIELD_SWITCH:
        json_add_string(schema, "type", "boolean");
        break;
    case FIELD_NAME:
    case FIELD_PATH:
        add_string(schema, field);
        break;
    case FIELD_NUMBER_OR_NAME:
    case FIELD_NUMBERS_OR_NAMES:
        add_any_of(field->kind == FIELD_NUMBER_OR_NAME ? schema : add_array(schema), field,
                   add_string, add_number);
        if (field->flags & LISTABLE)
            add_any_of(add_array(json_append_object(cJSON_GetObjectItem(schema, "anyOf"))), field,
                       add_string, add_number);
        break;
    case FIELD_CHOICE:
        for (const char *const *choice = field->choices; *choice; choice++)
            append_string(schema, "enum", *choice);
        break;
    case FIELD_VECTOR:
    case FIELD_VECTORS:
        add_vector(field->kind == FIELD_VECTOR ? schema : add_array(schema), field);
        break;
    case FIELD_TRIPLE:
        add_any_of(schema, field, add_number, add_vector);
        break;
    case FIELD_COLOR:
    case FIELD_COLORS:
        add_color(field->kind == FIELD_COLOR ? schema : add_array(schema));
        break;
    case FIELD_RATE: // the range is for a number, and the pattern for a string
        json_add_strings(schema, "type", (const char *[]){"number", "string"}, 2);
        add_range(schema, 0.001, 1e6);
        json_add_string(schema, "pattern", "[0-9]");
        break;
    case FIELD_SECTION:
    case FIELD_OPTIONAL: // draft 7 ignores whatever is beside a $ref
        add_reference(json_append_object(cJSON_AddArrayToObject(schema, "allOf")), index, field);
        break;
    case FIELD_REFERENCE:
        add_text_or_reference(schema, index, field);
        break;
    case FIELD_LIST:
        if (field->flags & SINGULAR) {
            add_text_or_reference(schema, index, field);
            add_text_or_reference(
                add_array(json_append_object(cJSON_GetObjectItem(schema, "anyOf"))), index, field);
        } else {
            add_reference(add_array(schema), index, field);
        }
        break;
    case FIELD_MAP:
        json_add_string(schema, "type", "object");
        (field->flags & SHORTHAND ? add_text_or_reference : add_reference)(
            cJSON_AddObjectToObject(schema, "additionalProperties"), index, field);
        break;
    case FIELD_JSON:
        json_add_strings(schema, "type", (const char *[]){"object", "array"}, 2);
        break;
    }
}

static void add_property(cJSON *properties, const TableIndex *index, const FieldTable *table,
                         const Field *field) {
    cJSON *schema = cJSON_AddObjectToObject(properties, field->key);
    json_add_string(schema, "description", field->help);
    cJSON_AddItemToObject(schema, "default",
                          field_default(table, field)); // cJSON skips a NULL item
    add_constraints(schema, index, field);
}

// The first field of that key among those for these choices of the selector, or NULL.
static const Field *find_key(const FieldTable *table, const char *key, unsigned choices) {
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        if (strcmp(field->key, key) == 0 && (!field->only || (field->only & choices)))
            return field;
    return NULL;
}

// Whether the selector decides what the key means, and not only whether it applies.
static bool has_variants(const FieldTable *table, const Field *field) {
    return field->only && find_key(table, field->key, ~field->only);
}

static bool is_first_of_its_key(const FieldTable *table, const Field *field) {
    return find_key(table, field->key, ~0U) == field;
}

// With no choices, those that are always required.
static void add_required(cJSON *schema, const FieldTable *table, unsigned choices) {
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        if ((field->flags & REQUIRED) && (choices ? field->only & choices : !field->only))
            append_string(schema, "required", field->key);
}

// An if-then clause for one choice of the selector.
static void add_variant(cJSON *schema, const TableIndex *index, const FieldTable *table,
                        int choice) {
    const Field *selector = table->fields;
    bool is_default = !(selector->flags & REQUIRED) &&
                      *(const int *)((const char *)table->defaults + selector->offset) == choice;
    cJSON *condition = cJSON_AddObjectToObject(schema, "if");
    json_add_string(
        cJSON_AddObjectToObject(cJSON_AddObjectToObject(condition, "properties"), selector->key),
        "const", selector->choices[choice]);
    if (!is_default)
        append_string(condition, "required", selector->key);
    cJSON *then = cJSON_AddObjectToObject(schema, "then");
    cJSON *properties = cJSON_AddObjectToObject(then, "properties");
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        const Field *selected = find_key(table, field->key, 1U << choice);
        if (!is_first_of_its_key(table, field) || (selected && !has_variants(table, field)))
            continue;
        if (selected)
            add_property(properties, index, table, selected);
        else
            cJSON_AddFalseToObject(properties, field->key);
    }
    add_required(then, table, 1U << choice);
}

static void add_object(cJSON *schema, const TableIndex *index, const TableEntry *entry) {
    const FieldTable *table = entry->table;
    json_add_string(schema, "type", "object");
    cJSON_AddFalseToObject(schema, "additionalProperties");
    add_required(schema, table, 0);
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    if (!*entry->path)
        json_add_string(cJSON_AddObjectToObject(properties, SCHEMA_KEY), "type", "string");
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (!is_first_of_its_key(table, field))
            continue;
        if (has_variants(table, field))
            cJSON_AddObjectToObject(properties, field->key);
        else
            add_property(properties, index, table, field);
    }
    if (!(table->fields->flags & SELECTOR))
        return;
    cJSON *variants = cJSON_AddArrayToObject(schema, "allOf");
    for (int choice = 0; table->fields->choices[choice]; choice++)
        add_variant(json_append_object(variants), index, table, choice);
}

void fields_write_schema(const FieldTable *root, const char *noun, Bytes *text) {
    TableIndex index = table_index_create(root);
    cJSON *schema = cJSON_CreateObject();
    char *title = text_format("A topple %s", noun);
    json_add_string(schema, SCHEMA_KEY, "http://json-schema.org/draft-07/schema#");
    json_add_string(schema, "title", title);
    free(title);
    cJSON_AddTrueToObject(schema, "allowComments");
    cJSON_AddTrueToObject(schema, "allowTrailingCommas");
    add_object(schema, &index, index.items);
    cJSON *definitions = cJSON_AddObjectToObject(schema, "definitions");
    for (size_t i = 1; i < index.count; i++)
        add_object(cJSON_AddObjectToObject(definitions, index.items[i].path), &index,
                   &index.items[i]);
    json_print_and_delete(schema, JSON_INDENTED, text);
    text_append(text, "\n");
    table_index_free(&index);
}
