#include "scene/fields_describe.h"

#include "core/model/input_limits.h"
#include "scene/fields_outline.h"

#define THREE "\"type\": \"array\", \"minItems\": 3, \"maxItems\": 3"

static void put_number(const Field *field, Bytes *text) {
    bool is_whole = field->kind == FIELD_INTEGER || (field->flags & WHOLE);
    text_append(text, "\"type\": \"%s\", \"minimum\": %.10g, \"maximum\": %.10g",
                is_whole ? "integer" : "number", field->min, field->max);
}

static void put_string(const Field *field, Bytes *text) {
    text_append(text, "\"type\": \"string\", \"minLength\": 1, \"maxLength\": %d",
                field->kind == FIELD_PATH ? MAX_PATH_BYTES : MAX_NAME_BYTES);
}

static void put_vector(const Field *field, Bytes *text) {
    text_append(text, THREE ", \"items\": {");
    put_number(field, text);
    text_append(text, "}%s", field->flags & NONZERO ? ", \"not\": {\"const\": [0, 0, 0]}" : "");
}

typedef void Putter(const Field *field, Bytes *text);

static void put_one_of(Putter *first, Putter *second, const Field *field, Bytes *text) {
    text_append(text, "\"anyOf\": [{");
    first(field, text);
    text_append(text, "}, {");
    second(field, text);
    text_append(text, "}]");
}

static void put_choices(const Field *field, Bytes *text) {
    for (const char *const *choice = field->choices; *choice; choice++)
        text_append(text, "%s\"%s\"", choice == field->choices ? "\"enum\": [" : ", ", *choice);
    text_append(text, "]");
}

// The switch has no default, so that the compiler points out a new kind of field.
static void put_value(const Outline *outline, const Field *field, Bytes *text) {
    const char *target = field->table ? outline_path(outline, field->table) : NULL;
    switch (field->kind) {
    case FIELD_NUMBER:
    case FIELD_INTEGER:
        put_number(field, text);
        break;
    case FIELD_FLAG:
    case FIELD_SWITCH:
        text_append(text, "\"type\": \"boolean\"");
        break;
    case FIELD_NAME:
    case FIELD_PATH:
        put_string(field, text);
        break;
    case FIELD_EITHER:
        put_one_of(put_string, put_number, field, text);
        break;
    case FIELD_CHOICE:
        put_choices(field, text);
        break;
    case FIELD_VECTOR:
        put_vector(field, text);
        break;
    case FIELD_TRIPLE:
        put_one_of(put_number, put_vector, field, text);
        break;
    case FIELD_COLOR:
        text_append(
            text, "\"anyOf\": [{\"type\": \"string\", \"pattern\": \"^#[0-9a-fA-F]{6}$\"}, {" THREE
                  ", \"items\": {\"type\": \"number\", \"minimum\": 0, \"maximum\": 1}}]");
        break;
    case FIELD_RATE: // the range is for a number, and the pattern for a string
        text_append(text, "\"type\": [\"number\", \"string\"], \"minimum\": 0.001, "
                          "\"maximum\": 1000000, \"pattern\": \"[0-9]\"");
        break;
    case FIELD_SECTION:
    case FIELD_OPTIONAL: // draft 7 ignores whatever is beside a $ref
        text_append(text, "\"allOf\": [{\"$ref\": \"#/definitions/%s\"}]", target);
        break;
    case FIELD_REFERENCE:
        text_append(text, "\"anyOf\": [{\"type\": \"string\"}, {\"$ref\": \"#/definitions/%s\"}]",
                    target);
        break;
    case FIELD_LIST:
        text_append(text, "\"type\": \"array\", \"items\": {\"$ref\": \"#/definitions/%s\"}",
                    target);
        break;
    case FIELD_MAP:
        text_append(
            text,
            "\"type\": \"object\", \"additionalProperties\": {\"$ref\": \"#/definitions/%s\"}",
            target);
        break;
    case FIELD_COLORS:
    case FIELD_EITHERS: {
        Field item = *field;
        item.kind = field->kind == FIELD_COLORS ? FIELD_COLOR : FIELD_EITHER;
        text_append(text, "\"type\": \"array\", \"items\": {");
        put_value(outline, &item, text);
        text_append(text, "}");
        break;
    }
    case FIELD_JSON:
        text_append(text, "\"type\": [\"object\", \"array\"]");
        break;
    }
}

// Starts a member or an item, after a comma unless it is the first.
static void put_joint(const char *space, Bytes *text) {
    bool is_first = strchr("{[", text->items[text->count - 1]);
    text_append(text, "%s%s", is_first ? "" : ",", is_first && *space == ' ' ? "" : space);
}

static void put_property(const Outline *outline, const Table *table, const Field *field,
                         Bytes *text) {
    text_append(text, "\"%s\": {\"description\": ", field->key);
    text_append_quoted(text, field->help);
    char *usual = field_default(table, field);
    text_append(text, "%s%s, ", usual ? ", \"default\": " : "", usual ? usual : "");
    free(usual);
    put_value(outline, field, text);
    text_append(text, "}");
}

// The first field of that key among those for these choices of the selector, or NULL.
static const Field *find_key(const Table *table, const char *key, unsigned choices) {
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        if (strcmp(field->key, key) == 0 && (!field->only || (field->only & choices)))
            return field;
    return NULL;
}

// Whether the selector decides what the key means, and not only whether it applies.
static bool has_twin(const Table *table, const Field *field) {
    return field->only && find_key(table, field->key, ~field->only);
}

static bool is_first_of_its_key(const Table *table, const Field *field) {
    return find_key(table, field->key, ~0U) == field;
}

// With no choices, those that are always required.
static void put_required(const Table *table, unsigned choices, Bytes *text) {
    bool has_any = false;
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (!(field->flags & REQUIRED) || (choices ? !(field->only & choices) : field->only))
            continue;
        text_append(text, "%s\"%s\"", has_any ? ", " : ", \"required\": [", field->key);
        has_any = true;
    }
    text_append(text, "%s", has_any ? "]" : "");
}

static void put_case(const Outline *outline, const Table *table, int choice, Bytes *text) {
    const Field *selector = table->fields;
    bool is_usual = !(selector->flags & REQUIRED) &&
                    *(const int *)((const char *)table->defaults + selector->offset) == choice;
    put_joint("\n      ", text);
    text_append(text, "{\"if\": {\"properties\": {\"%s\": {\"const\": \"%s\"}}", selector->key,
                selector->choices[choice]);
    if (!is_usual)
        text_append(text, ", \"required\": [\"%s\"]", selector->key);
    text_append(text, "}, \"then\": {\"properties\": {");
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        const Field *meant = find_key(table, field->key, 1U << choice);
        if (!is_first_of_its_key(table, field) || (meant && !has_twin(table, field)))
            continue;
        put_joint(" ", text);
        if (meant)
            put_property(outline, table, meant, text);
        else
            text_append(text, "\"%s\": false", field->key);
    }
    text_append(text, "}");
    put_required(table, 1U << choice, text);
    text_append(text, "}}");
}

static void put_object(const Outline *outline, const Chapter *chapter, Bytes *text) {
    const Table *table = chapter->table;
    text_append(text, "\"type\": \"object\", \"additionalProperties\": false");
    put_required(table, 0, text);
    text_append(text, ", \"properties\": {");
    if (!*chapter->path)
        text_append(text, "\n      \"" SCHEMA_KEY "\": {\"type\": \"string\"}");
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (!is_first_of_its_key(table, field))
            continue;
        put_joint("\n      ", text);
        if (has_twin(table, field))
            text_append(text, "\"%s\": {}", field->key);
        else
            put_property(outline, table, field, text);
    }
    text_append(text, "}");
    if (!(table->fields->flags & SELECTOR))
        return;
    text_append(text, ",\n    \"allOf\": [");
    for (int choice = 0; table->fields->choices[choice]; choice++)
        put_case(outline, table, choice, text);
    text_append(text, "]");
}

void fields_write_schema(const Table *root, const char *noun, Bytes *text) {
    Outline outline = outline_create(root);
    text_append(text,
                "{\n  \"" SCHEMA_KEY "\": \"http://json-schema.org/draft-07/schema#\",\n"
                "  \"title\": \"A topple %s\",\n"
                "  \"allowComments\": true, \"allowTrailingCommas\": true,\n  ",
                noun);
    put_object(&outline, outline.items, text);
    text_append(text, ",\n  \"definitions\": {");
    for (size_t i = 1; i < outline.count; i++) {
        put_joint("\n    ", text);
        text_append(text, "\"%s\": {", outline.items[i].path);
        put_object(&outline, &outline.items[i], text);
        text_append(text, "}");
    }
    text_append(text, "\n  }\n}\n");
    outline_free(&outline);
}
