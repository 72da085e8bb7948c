#include "scene/fields.h"

#include "math/vec3.h"
#include "model/rate.h"

#include <string.h>

// Every difference starts with an empty path, to which each level on the way out adds its part.
static bool same_unless(bool different, Error *error) {
    error->message[0] = '\0';
    return !different;
}

static bool same_object(const Table *table, const void *a, const void *b, Error *error) {
    if (!a || !b)
        return same_unless(a != b, error);
    return fields_same_physics(table, a, b, error) || FAIL_WITHIN(error, ".");
}

static bool same_list(const Table *table, const void *a, const void *b, Error *error) {
    FieldList left, right;
    memcpy(&left, a, sizeof left);
    memcpy(&right, b, sizeof right);
    if (left.count != right.count)
        return same_unless(true, error);
    for (size_t i = 0; i < left.count; i++)
        if (!same_object(table, (char *)left.items + i * table->size,
                         (char *)right.items + i * table->size, error))
            return FAIL_WITHIN(error, "[%zu]", i);
    return true;
}

static const void *pointer_at(const char *address) {
    const void *pointer;
    memcpy(&pointer, address, sizeof pointer);
    return pointer;
}

static size_t plain_bytes(FieldKind kind) {
    switch (kind) {
    case FIELD_NUMBER:
        return sizeof(double);
    case FIELD_INTEGER:
    case FIELD_CHOICE:
        return sizeof(int);
    case FIELD_FLAG:
        return sizeof(bool);
    case FIELD_RATE:
        return sizeof(Rate);
    default:
        return sizeof(Vec3);
    }
}

static bool same_field(const Field *field, const char *a, const char *b, Error *error) {
    const size_t target = offsetof(FieldReference, value);
    switch (field->kind) {
    case FIELD_SECTION:
        return same_object(field->table, a, b, error);
    case FIELD_OPTIONAL:
        return same_object(field->table, pointer_at(a), pointer_at(b), error);
    case FIELD_REFERENCE:
        return same_object(field->table, pointer_at(a + target), pointer_at(b + target), error);
    case FIELD_LIST:
    case FIELD_MAP:
        return same_list(field->table, a, b, error);
    case FIELD_NAME: {
        const char *left = pointer_at(a), *right = pointer_at(b);
        return same_unless(left && right ? strcmp(left, right) != 0 : left != right, error);
    }
    default: // by bytes, so that two left-out numbers, both NaN, are the same
        return same_unless(memcmp(a, b, plain_bytes(field->kind)) != 0, error);
    }
}

bool fields_same_physics(const Table *table, const void *a, const void *b, Error *error) {
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        if ((field->flags & PHYSICS) && !same_field(field, (const char *)a + field->offset,
                                                    (const char *)b + field->offset, error))
            return FAIL_WITHIN(error, "%s", field->key);
    return true;
}
