// Reads a leaf field: one that holds a value rather than an object.
#pragma once

#include "core/model/scene.h"
#include "scene/fields/fields.h"

// 0 for a field that is not a plain value.
static inline size_t field_plain_size(FieldKind kind) {
    static const size_t sizes[] = {[FIELD_NUMBER] = sizeof(double), [FIELD_INTEGER] = sizeof(int),
                                   [FIELD_BOOL] = sizeof(bool),     [FIELD_SWITCH] = sizeof(Switch),
                                   [FIELD_CHOICE] = sizeof(int),    [FIELD_VECTOR] = sizeof(Vec3),
                                   [FIELD_TRIPLE] = sizeof(Vec3),   [FIELD_COLOR] = sizeof(Vec3),
                                   [FIELD_RATE] = sizeof(Rate)};
    return (size_t)kind < COUNT_OF(sizes) ? sizes[kind] : 0;
}

// The field with this key, or NULL. Of several, it is the one that the object's selector picks.
const Field *fields_find(const FieldTable *table, const cJSON *object, const char *key);

bool field_read_value(const Field *field, const JsonLocation *location, void *value, Arena *arena,
                      Error *error);

// Fails with what the field expects and what was found in its place.
bool field_fail_expected(const Field *field, const JsonLocation *location, const char *expected,
                         Error *error);
