// A field table as the manual's Markdown reference.
#include "scene/fields/fields_describe.h"

#include "core/base/number_text.h"
#include "scene/fields/table_index.h"

#include <stdio.h>

// `chosen` has a bit for each choice that is to be listed.
static void append_choices(const char *const *choices, uint64_t mask, Bytes *text) {
    const char *separator = "";
    for (; *choices; choices++, mask >>= 1) {
        if (mask & 1) {
            text_append(text, "%s`%s`", separator, *choices);
            separator = ", ";
        }
    }
}

// A heading's anchor is its words without their dots.
static void append_link(const char *path, Bytes *text) {
    text_append(text, "[%s](#", path);
    for (; *path; path++)
        if (*path != '.')
            text_append(text, "%c", *path);
    text_append(text, ")");
}

// A round number that is very large or small is given as 1e9.
static void append_limit(double limit, Bytes *text) {
    char digits[NUMBER_TEXT_BYTES];
    snprintf(digits, sizeof digits, "%.0e", limit);
    char *mark = strchr(digits, 'e');
    long power = strtol(mark + 1, NULL, 10);
    if (labs(power) > 4 && strtod(digits, NULL) == limit)
        text_append(text, "%.*se%ld", (int)(mark - digits), digits, power);
    else
        text_append(text, "%.10g", limit);
}

static void append_range(const Field *field, Bytes *text) {
    bool is_whole = field->kind == FIELD_INTEGER || (field->flags & INTEGRAL);
    if (field->min != -field->max && field->min != field->max)
        append_limit(field->min, text);
    text_append(text, "%s",
                field->min == field->max    ? ""
                : field->min == -field->max ? "within ±"
                                            : " to ");
    append_limit(field->max, text);
    text_append(text, "%s%s", is_whole && field->min < field->max ? ", whole" : "",
                field->flags & NONZERO ? ", not all 0" : "");
}

static void append_value(const TableIndex *index, const Field *field, Bytes *text) {
    static const char *const kinds[FIELD_JSON + 1] = {
        [FIELD_BOOL] = "true or false",
        [FIELD_SWITCH] = "true or false",
        [FIELD_NAME] = "text",
        [FIELD_PATH] = "a path",
        [FIELD_NUMBER_OR_NAME] = "a name, or ",
        [FIELD_VECTOR] = "`[x, y, z]`, ",
        [FIELD_TRIPLE] = "one number or three, ",
        [FIELD_COLOR] = "a colour",
        [FIELD_RATE] = "a rate",
        [FIELD_REFERENCE] = "a name, or ",
        [FIELD_LIST] = "a list of ",
        [FIELD_MAP] = "names, each with ",
        [FIELD_COLORS] = "a list of colours",
        [FIELD_VECTORS] = "a list of `[x, y, z]`, ",
        [FIELD_NUMBERS_OR_NAMES] = "a list, each a name or ",
        [FIELD_JSON] = "an object or a list",
    };
    if (field->flags & SINGULAR)
        text_append(text, "one or a list, each ");
    else
        text_append(text, "%s", kinds[field->kind] ? kinds[field->kind] : "");
    if (field->flags & SHORTHAND)
        text_append(text, "just its `%s`, or ", field->table->fields->key);
    if (field->table)
        append_link(table_index_path(index, field->table), text);
    else if (field->choices)
        append_choices(field->choices, UINT64_MAX, text);
    else if (field->min < field->max || field->kind == FIELD_INTEGER)
        append_range(field, text);
}

static void append_row(const TableIndex *index, const FieldTable *table, const Field *field,
                       Bytes *text) {
    text_append(text, "| `%s`%s | ", field->key, field->flags & PHYSICS ? " †" : "");
    append_value(index, field, text);
    cJSON *fallback = field_default(table, field);
    text_append(text, " | %s", fallback ? "`" : field->flags & REQUIRED ? "required" : "");
    if (fallback) {
        json_print_and_delete(fallback, JSON_COMPACT, text);
        text_append(text, "`");
    }
    text_append(text, " | %s |", field->help);
    if (table->fields->flags & SELECTOR) {
        text_append(text, " ");
        append_choices(table->fields->choices, field->only, text);
        text_append(text, " |");
    }
    text_append(text, "\n");
}

static void put_table(const TableIndex *index, const TableEntry *entry, Bytes *text) {
    const FieldTable *table = entry->table;
    if (*entry->path)
        text_append(text, "\n## %s\n", entry->path);
    text_append(text, "\n| key | value | default | meaning |");
    if (table->fields->flags & SELECTOR)
        text_append(text, " only if `%s` is |\n|---", table->fields->key);
    else
        text_append(text, "\n");
    text_append(text, "|---|---|---|---|\n");
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        append_row(index, table, field, text);
}

void fields_write_reference(const FieldTable *root, const char *noun, Bytes *text) {
    TableIndex index = table_index_create(root);
    text_append(text,
                "# Every key of a %s\n\n"
                "`topple schema %s -o FILE.md` writes this page from the program's own table of "
                "keys.\n\n"
                "- A key marked † is physics: changing it simulates again.\n"
                "- Where no default is given, the key is off, or topple chooses from the other "
                "keys.\n"
                "- A colour is `\"#rrggbb\"`, or `[r, g, b]` from 0 to 1. A rate is a number, or a "
                "fraction such as `\"30000/1001\"`.\n",
                noun, noun);
    for (size_t i = 0; i < index.count; i++)
        put_table(&index, &index.items[i], text);
    table_index_free(&index);
}
