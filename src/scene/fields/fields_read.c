// Deserialises a JSON object into a struct by its field table, with defaults and validation.
#include "scene/fields/fields.h"

#include "core/base/suggestion.h"
#include "core/base/text.h"
#include "core/model/optional.h"
#include "scene/fields/field_values.h"

#include <stdio.h>
#include <string.h>

static bool applies(const Field *field, int selected) {
    return !field->only || (field->only >> selected & 1);
}

static const Field *find_field(const FieldTable *table, const char *key, int selected) {
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        if (field->key[0] == key[0] && strcmp(field->key, key) == 0 && applies(field, selected))
            return field;
    return NULL;
}

const Field *fields_find(const FieldTable *table, const cJSON *object, const char *key) {
    const Field *selector = &table->fields[0];
    if (selector->flags & SELECTOR) {
        const char *name =
            cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, selector->key));
        for (int k = 0; name && selector->choices[k]; k++)
            if (strcmp(name, selector->choices[k]) == 0 && find_field(table, key, k))
                return find_field(table, key, k);
    }
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        if (strcmp(field->key, key) == 0)
            return field;
    return NULL;
}

// Whether the key is in the table, or in one below it. If so, `path` gets its key path, such as
// "material.color".
static bool find_key_below(const FieldTable *table, const char *key, Error *path) {
    const Field *end = table->fields + table->field_count;
    error_set(path, "%s", key);
    for (const Field *field = table->fields; field < end; field++)
        if (strcmp(field->key, key) == 0)
            return true;
    for (const Field *field = table->fields; field < end; field++) {
        if (field->table && find_key_below(field->table, key, path)) {
            bool is_collection = field->kind == FIELD_LIST || field->kind == FIELD_MAP;
            error_prefix(path, "%s.%s", field->key, is_collection ? "*." : "");
            return true;
        }
    }
    return false;
}

static bool fail_unknown_key(const FieldTable *table, int selected, const JsonLocation *location,
                             Error *error) {
    Suggestion suggestion = {.word = location->key};
    Bytes keys = {0};
    bool misplaced = false;
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++) {
        misplaced |= strcmp(field->key, location->key) == 0;
        if (applies(field, selected)) {
            suggestion_offer(&suggestion, field->key);
            text_append(&keys, "%s%s", keys.count ? ", " : "", field->key);
        }
    }
    Error below;
    if (suggestion.distance > 1 && find_key_below(table, location->key, &below))
        suggestion.nearest = below.message;
    if (misplaced)
        error_set(error, "this key does not apply when \"%s\" is \"%s\". The keys here are: %s",
                  table->fields[0].key, table->fields[0].choices[selected], (char *)keys.items);
    else
        error_set(error, "unknown key; the nearest valid key is \"%s\". The keys here are: %s",
                  suggestion.nearest, (char *)keys.items);
    free(keys.items);
    location_prefix_error(location, error);
    return false;
}

static bool read_object(const Field *field, const JsonLocation *location, void *value, Arena *arena,
                        Error *error) {
    if (!cJSON_IsObject(location->node))
        return field_fail_expected(field, location, "an object, {...}", error);
    return fields_read(field->table, location, value, arena, error);
}

static int compare_leading_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const void *field_map_find(FieldList map, size_t item_size, const char *name) {
    return map.count ? bsearch((const void *)&name, map.items, map.count, item_size,
                               compare_leading_names)
                     : NULL;
}

static bool sort_map(FieldList list, size_t size, const JsonLocation *location, Error *error) {
    qsort(list.items, list.count, size, compare_leading_names);
    for (size_t i = 1; i < list.count; i++) {
        const void *item = (char *)list.items + i * size;
        if (compare_leading_names((const char *)item - size, item) == 0) {
            JsonLocation duplicate = location_of_key(location, *(const char *const *)item);
            return FAIL_AT(&duplicate, error, "duplicate key");
        }
    }
    return true;
}

static bool read_shorthand(const Field *field, const JsonLocation *location, void *value,
                           Arena *arena, Error *error) {
    char key[MAX_NAME_BYTES];
    snprintf(key, sizeof key, "%s", field->table->fields->key);
    cJSON text = *location->node, object = text;
    text.string = key;
    text.next = NULL;
    object.type = cJSON_Object;
    object.child = &text;
    JsonLocation at = *location;
    at.node = &object;
    return fields_read(field->table, &at, value, arena, error);
}

static bool read_item(const Field *field, const JsonLocation *location, void *item, Arena *arena,
                      Error *error) {
    bool is_short = field->table && (field->flags & SHORTHAND) && cJSON_IsString(location->node);
    return (is_short       ? read_shorthand
            : field->table ? read_object
                           : field_read_value)(field, location, item, arena, error);
}

static bool read_list(const Field *field, const JsonLocation *location, void *value, Arena *arena,
                      Error *error) {
    if ((field->flags & SINGULAR) && !cJSON_IsArray(location->node)) {
        FieldList one = {arena_new(arena, 1, field->table->size), 1};
        memcpy(value, &one, sizeof one);
        return read_item(field, location, one.items, arena, error);
    }
    bool is_map = field->kind == FIELD_MAP;
    if (is_map ? !cJSON_IsObject(location->node) : !cJSON_IsArray(location->node))
        return field_fail_expected(field, location, is_map ? "an object, {...}" : "a list, [...]",
                                   error);
    size_t size = field->table                            ? field->table->size
                  : field->kind == FIELD_NUMBERS_OR_NAMES ? sizeof(NumberOrName)
                                                          : sizeof(Vec3);
    FieldList list = {arena_new(arena, (size_t)cJSON_GetArraySize(location->node), size), 0};
    for (const cJSON *child = location->node->child; child; child = child->next) {
        JsonLocation at = {location, child, is_map ? child->string : NULL, list.count};
        void *item = (char *)list.items + list.count++ * size;
        if (!read_item(field, &at, item, arena, error))
            return false;
        if (is_map)
            *(const char **)item = arena_copy_text(arena, child->string, strlen(child->string));
    }
    memcpy(value, &list, sizeof list);
    return !is_map || sort_map(list, size, location, error);
}

static bool read_pointer(const Field *field, const JsonLocation *location, void *pointer,
                         Arena *arena, Error *error) {
    void *object = arena_new(arena, 1, field->table->size);
    memcpy(pointer, &object, sizeof object);
    return read_object(field, location, object, arena, error);
}

static bool read_field(const Field *field, const JsonLocation *location, void *owner, Arena *arena,
                       Error *error) {
    char *value = (char *)owner + field->offset;
    switch (field->kind) {
    case FIELD_SECTION:
        return read_object(field, location, value, arena, error);
    case FIELD_OPTIONAL:
        return read_pointer(field, location, value, arena, error);
    case FIELD_LIST:
    case FIELD_MAP:
    case FIELD_COLORS:
    case FIELD_VECTORS:
    case FIELD_NUMBERS_OR_NAMES:
        return read_list(field, location, value, arena, error);
    case FIELD_REFERENCE:
        if (cJSON_IsObject(location->node))
            return read_pointer(field, location, value + offsetof(FieldReference, value), arena,
                                error);
        if (!cJSON_IsString(location->node))
            return field_fail_expected(field, location, "a name or an object", error);
        break;
    default:
        break;
    }
    return field_read_value(field, location, value, arena, error);
}

static bool read_selector(const FieldTable *table, const JsonLocation *location, void *value,
                          int *selected, Error *error) {
    const Field *field = &table->fields[0];
    if (!(field->flags & SELECTOR))
        return true;
    JsonLocation at = location_of_key(location, field->key);
    if (at.node && !read_field(field, &at, value, NULL, error))
        return false;
    memcpy(selected, (char *)value + field->offset, sizeof *selected);
    if (at.node)
        return true;
    // With the selector misspelt or missing, its absence explains more than the keys it would
    // allow.
    for (const cJSON *child = location->node->child; child; child = child->next) {
        if (find_field(table, child->string, *selected))
            continue;
        Suggestion suggestion = {.word = child->string};
        suggestion_offer(&suggestion, field->key);
        if (suggestion.distance <= 1)
            return fail_unknown_key(table, *selected,
                                    &(JsonLocation){location, child, child->string, 0}, error);
    }
    return !(field->flags & REQUIRED) ||
           FAIL_AT(location, error, "the key \"%s\" is missing (%s)", field->key, field->help);
}

bool fields_read(const FieldTable *table, const JsonLocation *location, void *value, Arena *arena,
                 Error *error) {
    const Field *end = table->fields + table->field_count;
    const void *custom_defaults = table->defaults_for ? table->defaults_for(location) : NULL;
    memcpy(value, custom_defaults ? custom_defaults : table->defaults, table->size);
    for (const Field *field = table->fields; field < end; field++)
        if (field->kind == FIELD_SECTION)
            memcpy((char *)value + field->offset, field->table->defaults, field->table->size);
    int selected = 0;
    if (!read_selector(table, location, value, &selected, error))
        return false;

    uint64_t seen = 0;
    for (const cJSON *child = location->node->child; child; child = child->next) {
        JsonLocation at = {location, child, child->string, 0};
        const Field *field = find_field(table, child->string, selected);
        if (!field)
            return fail_unknown_key(table, selected, &at, error);
        uint64_t bit = (uint64_t)1 << (field - table->fields);
        if (seen & bit)
            return FAIL_AT(&at, error, "duplicate key");
        seen |= bit;
        if (!read_field(field, &at, value, arena, error))
            return false;
    }
    for (const Field *field = table->fields; field < end; field++, seen >>= 1)
        if ((field->flags & REQUIRED) && applies(field, selected) && !(seen & 1))
            return FAIL_AT(location, error, "the key \"%s\" is missing (%s)", field->key,
                           field->help);
    return !table->check || table->check(value, location, error);
}
