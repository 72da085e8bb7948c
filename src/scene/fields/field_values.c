// Type and range checks for leaf values.
#include "scene/fields/field_values.h"

#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "core/model/optional.h"
#include "core/model/rate.h"

#include <stdio.h>
#include <string.h>

bool field_fail_expected(const Field *field, const JsonLocation *location, const char *expected,
                         Error *error) {
    enum { MAX_SHOWN_BYTES = 60 };
    Bytes found = {0};
    json_print(location->node, JSON_CANONICAL, &found);
    size_t shown = found.count < MAX_SHOWN_BYTES ? found.count : MAX_SHOWN_BYTES;
    while (shown < found.count && (found.items[shown] & 0xc0) == 0x80)
        shown++;
    error_set(error, "expected %s (%s), but found %.*s%s", expected, field->help, (int)shown,
              (const char *)found.items, shown < found.count ? "..." : "");
    free(found.items);
    location_prefix_error(location, error);
    return false;
}

static bool fail_range(const Field *field, const JsonLocation *location, const char *what,
                       Error *error) {
    char expected[128];
    snprintf(expected, sizeof expected, "%s from %.10g to %.10g", what, field->min, field->max);
    return field_fail_expected(field, location, expected, error);
}

static bool get_number(const cJSON *node, double min, double max, bool integral, double *number) {
    *number = node->valuedouble + 0.0; // turns -0 into 0
    return cJSON_IsNumber(node) && *number >= min && *number <= max &&
           (!integral || *number == floor(*number));
}

static bool get_vector(const cJSON *node, double min, double max, bool integral, Vec3 *vector) {
    return cJSON_IsArray(node) && cJSON_GetArraySize(node) == 3 &&
           get_number(node->child, min, max, integral, &vector->x) &&
           get_number(node->child->next, min, max, integral, &vector->y) &&
           get_number(node->child->next->next, min, max, integral, &vector->z);
}

static bool read_integer(const Field *field, const JsonLocation *location, void *value,
                         Error *error) {
    double number;
    if (!get_number(location->node, field->min, field->max, true, &number))
        return fail_range(field, location, "a whole number", error);
    *(int *)value = (int)number;
    return true;
}

static bool read_vector(const Field *field, const JsonLocation *location, Vec3 *vector,
                        Error *error) {
    bool integral = field->flags & INTEGRAL, is_triple = field->kind == FIELD_TRIPLE;
    if (is_triple && get_number(location->node, field->min, field->max, integral, &vector->x))
        *vector = vec3_splat(vector->x);
    else if (!get_vector(location->node, field->min, field->max, integral, vector))
        return fail_range(field, location,
                          is_triple  ? "a number, or a list of 3,"
                          : integral ? "a list of 3 whole numbers"
                                     : "a list of 3 numbers",
                          error);
    return !(field->flags & NONZERO) || vec3_length(*vector) > 1e-100 ||
           field_fail_expected(field, location, "a vector that is not zero", error);
}

static bool read_color(const Field *field, const JsonLocation *location, Vec3 *color,
                       Error *error) {
    const char *text = cJSON_GetStringValue(location->node);
    if (text && text[0] == '#' && strlen(text) == 7 &&
        strspn(text + 1, "0123456789abcdefABCDEF") == 6) {
        long bits = strtol(text + 1, NULL, 16);
        Vec3 bytes = {(double)(bits >> 16), (double)(bits >> 8 & 255), (double)(bits & 255)};
        *color = vec3_div(bytes, vec3_splat(255));
        return true;
    }
    return get_vector(location->node, 0, 1, false, color) ||
           field_fail_expected(field, location, "\"#rrggbb\" or [r, g, b] from 0 to 1", error);
}

static bool read_choice(const Field *field, const JsonLocation *location, void *value,
                        Error *error) {
    const char *text = cJSON_GetStringValue(location->node);
    for (int i = 0; text && field->choices[i]; i++) {
        if (strcmp(text, field->choices[i]) == 0) {
            memcpy(value, &i, sizeof i);
            return true;
        }
    }
    Bytes expected = {0};
    for (int i = 0; field->choices[i]; i++) {
        const char *separator = i == 0 ? "" : field->choices[i + 1] ? ", " : " or ";
        text_append(&expected, "%s\"%s\"", separator, field->choices[i]);
    }
    field_fail_expected(field, location, (const char *)expected.items, error);
    free(expected.items);
    return false;
}

static bool read_name(const Field *field, const JsonLocation *location, const char **name,
                      Arena *arena, Error *error) {
    const char *text = cJSON_GetStringValue(location->node);
    size_t length = 0, max_length = field_max_bytes(field);
    while (text && ((unsigned char)text[length] >= ' ' ||
                    (text[length] == '\n' && (field->flags & MULTILINE))))
        length++;
    if (length == 0 || length > max_length || text[length]) {
        char expected[80];
        snprintf(expected, sizeof expected, "text of 1 to %zu bytes with no control characters",
                 max_length);
        return field_fail_expected(field, location, expected, error);
    }
    *name = arena_copy_text(arena, text, length);
    return true;
}

static bool read_number_or_name(const Field *field, const JsonLocation *location,
                                NumberOrName *value, Arena *arena, Error *error) {
    value->given = true;
    if (cJSON_IsString(location->node))
        return read_name(field, location, &value->name, arena, error);
    return get_number(location->node, field->min, field->max, field->flags & INTEGRAL,
                      &value->number) ||
           fail_range(field, location,
                      field->flags & INTEGRAL ? "a name, or a whole number" : "a name, or a number",
                      error);
}

static bool read_joined_list(const Field *field, const JsonLocation *location, NumberOrName *value,
                             Arena *arena, Error *error) {
    Bytes joined = {0};
    bool ok = true;
    size_t index = 0;
    for (const cJSON *child = location->node->child; ok && child; child = child->next, index++) {
        NumberOrName item = {0};
        ok = read_number_or_name(field, &(JsonLocation){location, child, NULL, index}, &item, arena,
                                 error);
        if (item.name)
            text_append(&joined, "%s%s", index ? "," : "", item.name);
        else
            text_append(&joined, "%s%.0f", index ? "," : "", item.number);
    }
    if (index)
        *value = (NumberOrName){true, text_format_in_arena(arena, "%s", (char *)joined.items)};
    free(joined.items);
    return ok && (joined.count <= field_max_bytes(field) ||
                  field_fail_expected(field, location, "a shorter list", error));
}

static bool read_rate(const Field *field, const JsonLocation *location, Rate *rate, Error *error) {
    const cJSON *node = location->node;
    return (cJSON_IsNumber(node) && rate_from_number(node->valuedouble, rate)) ||
           (cJSON_IsString(node) && rate_parse(node->valuestring, rate)) ||
           field_fail_expected(field, location, RATE_EXPECTED, error);
}

bool field_read_value(const Field *field, const JsonLocation *location, void *value, Arena *arena,
                      Error *error) {
    switch (field->kind) {
    case FIELD_NUMBER:
        return get_number(location->node, field->min, field->max, false, value) ||
               fail_range(field, location, "a number", error);
    case FIELD_INTEGER:
        return read_integer(field, location, value, error);
    case FIELD_BOOL:
    case FIELD_SWITCH:
        if (field->kind == FIELD_BOOL)
            *(bool *)value = cJSON_IsTrue(location->node);
        else
            *(Switch *)value = cJSON_IsTrue(location->node) ? SWITCH_ON : SWITCH_OFF;
        return cJSON_IsBool(location->node) ||
               field_fail_expected(field, location, "true or false", error);
    case FIELD_CHOICE:
        return read_choice(field, location, value, error);
    case FIELD_VECTOR:
    case FIELD_VECTORS:
    case FIELD_TRIPLE:
        return read_vector(field, location, value, error);
    case FIELD_COLOR:
    case FIELD_COLORS:
        return read_color(field, location, value, error);
    case FIELD_NUMBER_OR_NAME:
    case FIELD_NUMBERS_OR_NAMES:
        if ((field->flags & LISTABLE) && cJSON_IsArray(location->node))
            return read_joined_list(field, location, value, arena, error);
        return read_number_or_name(field, location, value, arena, error);
    case FIELD_JSON:
        *(const cJSON **)value = location->node;
        return true;
    case FIELD_RATE:
        return read_rate(field, location, value, error);
    default:
        return read_name(field, location, value, arena, error);
    }
}
