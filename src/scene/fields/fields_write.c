// Struct to JSON: the inverse of fields_read.c, for the settings that a picture carries.
#include "scene/fields/fields_write.h"

#include "core/model/optional.h"
#include "core/model/rate.h"
#include "scene/fields/field_values.h"

#include <stdio.h>

// In hexadecimal if that is exact, as it is for most.
static cJSON *color_to_json(Vec3 color) {
    Vec3 levels = {round(255 * color.x), round(255 * color.y), round(255 * color.z)};
    if (vec3_distance(vec3_scale(color, 255), levels) >= 1e-9)
        return json_vector(color);
    char hex[32];
    snprintf(hex, sizeof hex, "#%02x%02x%02x", (unsigned)levels.x, (unsigned)levels.y,
             (unsigned)levels.z);
    return cJSON_CreateString(hex);
}

static cJSON *number_or_name_to_json(const NumberOrName *value) {
    return value->name ? cJSON_CreateString(value->name) : cJSON_CreateNumber(value->number);
}

// A number outside its key's range means that the key is unset.
static cJSON *number_to_json(const Field *field, double number) {
    return number >= field->min && number <= field->max ? cJSON_CreateNumber(number) : NULL;
}

static cJSON *rate_to_json(Rate rate) {
    if (!rate.frames)
        return NULL;
    char text[RATE_TEXT_BYTES];
    rate_to_text(rate, text);
    return strchr(text, '/') ? cJSON_CreateString(text) : cJSON_CreateNumber(rate_value(rate));
}

// Keyframes keep the shapes that were read from files, but not those files.
static cJSON *file_to_json(const FieldWriter *writer, const Field *field, const char *path) {
    char *text = text_format("(%s)", field->flags & PHYSICS
                                         ? "a file"
                                         : hash_to_text(assets_hash_of(writer->assets, path)).text);
    cJSON *node = cJSON_CreateString(text);
    free(text);
    return node;
}

static cJSON *object_to_json(FieldWriter *writer, const FieldTable *table, const void *object) {
    if (!object)
        return NULL;
    const Field *first = table->fields;
    int selected =
        first->flags & SELECTOR ? *(const int *)((const char *)object + first->offset) : 0;
    cJSON *node = cJSON_CreateObject();
    for (const Field *field = first; field < first + table->field_count; field++)
        if (!field->only || selected < 0 || field->only >> selected & 1) // cJSON skips a NULL item
            cJSON_AddItemToObject(node, field->key,
                                  field_to_json(writer, field, object, table->defaults));
    return node;
}

static cJSON *section_to_json(FieldWriter *writer, const FieldTable *table, const void *object) {
    cJSON *node = object_to_json(writer, table, object);
    if (node && node->child)
        return node;
    cJSON_Delete(node);
    return NULL;
}

static cJSON *list_to_json(FieldWriter *writer, const Field *field, FieldList list) {
    if (!list.items)
        return NULL;
    cJSON *node = field->kind == FIELD_MAP ? cJSON_CreateObject() : cJSON_CreateArray();
    for (size_t i = 0; i < list.count && --writer->values_left >= 0; i++) {
        const void *item = (const char *)list.items + i * (field->table ? field->table->size : 0);
        cJSON *child = field->table                   ? object_to_json(writer, field->table, item)
                       : field->kind == FIELD_VECTORS ? json_vector(((const Vec3 *)list.items)[i])
                       : field->kind == FIELD_COLORS
                           ? color_to_json(((const Vec3 *)list.items)[i])
                           : number_or_name_to_json((const NumberOrName *)list.items + i);
        if (field->kind == FIELD_MAP)
            cJSON_AddItemToObject(node, field_pointer_at(item), child);
        else
            cJSON_AddItemToArray(node, child);
    }
    return node;
}

// The switch has no default, so that the compiler points out a new kind of field.
static cJSON *value_to_json(FieldWriter *writer, const Field *field, const void *value) {
    switch (field->kind) {
    case FIELD_NUMBER:
        return number_to_json(field, *(const double *)value);
    case FIELD_INTEGER:
        return number_to_json(field, *(const int *)value);
    case FIELD_BOOL:
        return cJSON_CreateBool(*(const bool *)value);
    case FIELD_SWITCH:
        return *(const Switch *)value == SWITCH_UNSET
                   ? NULL
                   : cJSON_CreateBool(*(const Switch *)value == SWITCH_ON);
    case FIELD_CHOICE:
        return *(const int *)value < 0 ? NULL
                                       : cJSON_CreateString(field->choices[*(const int *)value]);
    case FIELD_RATE:
        return rate_to_json(*(const Rate *)value);
    case FIELD_VECTOR:
    case FIELD_TRIPLE:
    case FIELD_COLOR:
        if (!vec3_is_given(*(const Vec3 *)value))
            return NULL;
        return (field->kind == FIELD_COLOR ? color_to_json : json_vector)(*(const Vec3 *)value);
    case FIELD_NUMBER_OR_NAME:
        return ((const NumberOrName *)value)->given ? number_or_name_to_json(value) : NULL;
    case FIELD_NAME:
        return field_pointer_at(value) ? cJSON_CreateString(field_pointer_at(value)) : NULL;
    case FIELD_PATH:
        return field_pointer_at(value) ? file_to_json(writer, field, field_pointer_at(value))
                                       : NULL;
    case FIELD_SECTION:
        return section_to_json(writer, field->table, value);
    case FIELD_OPTIONAL:
        return object_to_json(writer, field->table, field_pointer_at(value));
    case FIELD_REFERENCE: {
        FieldReference reference = field_reference_at(value);
        return reference.name ? cJSON_CreateString(reference.name)
                              : section_to_json(writer, field->table, reference.value);
    }
    case FIELD_LIST:
    case FIELD_MAP:
    case FIELD_COLORS:
    case FIELD_VECTORS:
    case FIELD_NUMBERS_OR_NAMES:
        return list_to_json(writer, field, field_list_at(value));
    case FIELD_JSON:
        break;
    }
    return NULL;
}

cJSON *field_to_json(FieldWriter *writer, const Field *field, const void *owner,
                     const void *defaults) {
    const char *value = (const char *)owner + field->offset;
    size_t size = field_plain_size(field->kind);
    if (size && !writer->with_defaults && !(field->flags & (REQUIRED | SELECTOR)) &&
        memcmp(value, (const char *)defaults + field->offset, size) == 0)
        return NULL;
    cJSON *node = value_to_json(writer, field, value);
    writer->values_left -= node != NULL;
    return node;
}
