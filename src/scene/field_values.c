#include "scene/field_values.h"

#include "core/base/text.h"
#include "core/model/input_limits.h"
#include "core/model/optional.h"
#include "core/model/rate.h"

#include <stdio.h>
#include <string.h>

bool field_fail_expected(const Field *field, const Place *place, const char *expected,
                         Error *error) {
    enum { SHOWN_BYTES = 60 };
    Bytes found = {0};
    json_print(place->node, JSON_CANONICAL, &found);
    size_t shown = found.count < SHOWN_BYTES ? found.count : SHOWN_BYTES;
    while (shown < found.count && (found.items[shown] & 0xc0) == 0x80)
        shown++;
    error_set(error, "expected %s (%s), but found %.*s%s", expected, field->help, (int)shown,
              (const char *)found.items, shown < found.count ? "..." : "");
    free(found.items);
    place_blame(place, error);
    return false;
}

static bool fail_range(const Field *field, const Place *place, const char *what, Error *error) {
    char expected[128];
    snprintf(expected, sizeof expected, "%s from %.10g to %.10g", what, field->min, field->max);
    return field_fail_expected(field, place, expected, error);
}

static bool take_number(const cJSON *node, double min, double max, bool whole, double *number) {
    *number = node->valuedouble + 0.0; // turns -0 into 0
    return cJSON_IsNumber(node) && *number >= min && *number <= max &&
           (!whole || *number == floor(*number));
}

static bool take_vector(const cJSON *node, double min, double max, bool whole, Vec3 *vector) {
    return cJSON_IsArray(node) && cJSON_GetArraySize(node) == 3 &&
           take_number(node->child, min, max, whole, &vector->x) &&
           take_number(node->child->next, min, max, whole, &vector->y) &&
           take_number(node->child->next->next, min, max, whole, &vector->z);
}

static bool read_integer(const Field *field, const Place *place, void *value, Error *error) {
    double number;
    if (!take_number(place->node, field->min, field->max, true, &number))
        return fail_range(field, place, "a whole number", error);
    *(int *)value = (int)number;
    return true;
}

static bool read_vector(const Field *field, const Place *place, Vec3 *vector, Error *error) {
    bool whole = field->flags & WHOLE, is_triple = field->kind == FIELD_TRIPLE;
    if (is_triple && take_number(place->node, field->min, field->max, whole, &vector->x))
        *vector = vec3_all(vector->x);
    else if (!take_vector(place->node, field->min, field->max, whole, vector))
        return fail_range(field, place,
                          is_triple ? "a number, or a list of 3,"
                          : whole   ? "a list of 3 whole numbers"
                                    : "a list of 3 numbers",
                          error);
    return !(field->flags & NONZERO) || vec3_length(*vector) > 1e-100 ||
           field_fail_expected(field, place, "a vector that is not zero", error);
}

static bool read_color(const Field *field, const Place *place, Vec3 *color, Error *error) {
    const char *text = cJSON_GetStringValue(place->node);
    if (text && text[0] == '#' && strlen(text) == 7 &&
        strspn(text + 1, "0123456789abcdefABCDEF") == 6) {
        long bits = strtol(text + 1, NULL, 16);
        Vec3 bytes = {(double)(bits >> 16), (double)(bits >> 8 & 255), (double)(bits & 255)};
        *color = vec3_div(bytes, vec3_all(255));
        return true;
    }
    return take_vector(place->node, 0, 1, false, color) ||
           field_fail_expected(field, place, "\"#rrggbb\" or [r, g, b] from 0 to 1", error);
}

static bool read_choice(const Field *field, const Place *place, void *value, Error *error) {
    const char *text = cJSON_GetStringValue(place->node);
    for (int i = 0; text && field->choices[i]; i++) {
        if (strcmp(text, field->choices[i]) == 0) {
            memcpy(value, &i, sizeof i);
            return true;
        }
    }
    Bytes expected = {0};
    for (int i = 0; field->choices[i]; i++) {
        const char *joint = i == 0 ? "" : field->choices[i + 1] ? ", " : " or ";
        text_append(&expected, "%s\"%s\"", joint, field->choices[i]);
    }
    field_fail_expected(field, place, (const char *)expected.items, error);
    free(expected.items);
    return false;
}

static bool read_name(const Field *field, const Place *place, const char **name, Arena *arena,
                      Error *error) {
    const char *text = cJSON_GetStringValue(place->node);
    size_t length = 0, most = field->kind == FIELD_PATH ? MAX_PATH_BYTES : MAX_NAME_BYTES;
    while (text && (unsigned char)text[length] >= ' ')
        length++;
    if (length == 0 || length > most || text[length]) {
        char expected[80];
        snprintf(expected, sizeof expected, "text of 1 to %zu bytes with no control characters",
                 most);
        return field_fail_expected(field, place, expected, error);
    }
    *name = arena_copy_text(arena, text, length);
    return true;
}

static bool read_either(const Field *field, const Place *place, NumberOrName *either, Arena *arena,
                        Error *error) {
    either->given = true;
    if (cJSON_IsString(place->node))
        return read_name(field, place, &either->name, arena, error);
    return take_number(place->node, field->min, field->max, field->flags & WHOLE,
                       &either->number) ||
           fail_range(field, place,
                      field->flags & WHOLE ? "a name, or a whole number" : "a name, or a number",
                      error);
}

static bool read_rate(const Field *field, const Place *place, Rate *rate, Error *error) {
    const cJSON *node = place->node;
    return (cJSON_IsNumber(node) && rate_from_number(node->valuedouble, rate)) ||
           (cJSON_IsString(node) && rate_parse(node->valuestring, rate)) ||
           field_fail_expected(field, place, RATE_EXPECTED, error);
}

bool field_read_value(const Field *field, const Place *place, void *value, Arena *arena,
                      Error *error) {
    switch (field->kind) {
    case FIELD_NUMBER:
        return take_number(place->node, field->min, field->max, false, value) ||
               fail_range(field, place, "a number", error);
    case FIELD_INTEGER:
        return read_integer(field, place, value, error);
    case FIELD_FLAG:
    case FIELD_SWITCH:
        if (field->kind == FIELD_FLAG)
            *(bool *)value = cJSON_IsTrue(place->node);
        else
            *(Switch *)value = cJSON_IsTrue(place->node) ? SWITCH_ON : SWITCH_OFF;
        return cJSON_IsBool(place->node) ||
               field_fail_expected(field, place, "true or false", error);
    case FIELD_CHOICE:
        return read_choice(field, place, value, error);
    case FIELD_VECTOR:
    case FIELD_TRIPLE:
        return read_vector(field, place, value, error);
    case FIELD_COLOR:
    case FIELD_COLORS:
        return read_color(field, place, value, error);
    case FIELD_EITHER:
    case FIELD_EITHERS:
        return read_either(field, place, value, arena, error);
    case FIELD_JSON:
        *(const cJSON **)value = place->node;
        return true;
    case FIELD_RATE:
        return read_rate(field, place, value, error);
    default:
        return read_name(field, place, value, arena, error);
    }
}
