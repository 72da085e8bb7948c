// Compares two structs by their field table, and gives the key paths that differ.
#include "scene/fields/fields.h"

#include "core/model/optional.h"
#include "core/model/rate.h"
#include "scene/fields/field_values.h"

#include <string.h>

// Every difference starts with an empty path, to which each level on the way out adds its part.
static bool same_unless(bool different, Error *error) {
    error->message[0] = '\0';
    return !different;
}

static bool same_object(const FieldTable *table, const void *a, const void *b, Error *error) {
    if (!a || !b)
        return same_unless(a != b, error);
    return fields_same_physics(table, a, b, error) || FAIL_PREFIXED(error, ".");
}

static bool same_list(const FieldTable *table, const void *a, const void *b, Error *error) {
    FieldList left = field_list_at(a), right = field_list_at(b);
    if (left.count != right.count)
        return same_unless(true, error);
    for (size_t i = 0; i < left.count; i++)
        if (!same_object(table, (char *)left.items + i * table->size,
                         (char *)right.items + i * table->size, error))
            return FAIL_PREFIXED(error, "[%zu]", i);
    return true;
}

static bool same_name(const char *a, const char *b) { return a && b ? strcmp(a, b) == 0 : a == b; }

static bool same_number_or_name(const void *first, const void *second) {
    const NumberOrName *a = first, *b = second;
    return a->given == b->given && same_name(a->name, b->name) && a->number == b->number;
}

static bool same_vectors(FieldList a, FieldList b) {
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof(Vec3)) == 0);
}

static bool same_number_or_name_list(FieldList a, FieldList b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = same_number_or_name((NumberOrName *)a.items + i, (NumberOrName *)b.items + i);
    return same;
}

// For a field with no keys of its own.
static bool same_leaf(FieldKind kind, const char *a, const char *b) {
    switch (kind) {
    case FIELD_NAME:
    case FIELD_PATH:
        return same_name(field_pointer_at(a), field_pointer_at(b));
    case FIELD_NUMBER_OR_NAME:
        return same_number_or_name(a, b);
    case FIELD_COLORS:
    case FIELD_VECTORS:
        return same_vectors(field_list_at(a), field_list_at(b));
    case FIELD_NUMBERS_OR_NAMES:
        return same_number_or_name_list(field_list_at(a), field_list_at(b));
    default: // by bytes, so that two unset numbers, both NaN, are the same
        return memcmp(a, b, field_plain_size(kind)) == 0;
    }
}

static bool same_field(const Field *field, const char *a, const char *b, Error *error) {
    const size_t target = offsetof(FieldReference, value);
    switch (field->kind) {
    case FIELD_SECTION:
        return same_object(field->table, a, b, error);
    case FIELD_OPTIONAL:
        return same_object(field->table, field_pointer_at(a), field_pointer_at(b), error);
    case FIELD_REFERENCE:
        return same_object(field->table, field_pointer_at(a + target), field_pointer_at(b + target),
                           error);
    case FIELD_LIST:
    case FIELD_MAP:
        return same_list(field->table, a, b, error);
    default:
        return same_unless(!same_leaf(field->kind, a, b), error);
    }
}

bool fields_same_physics(const FieldTable *table, const void *a, const void *b, Error *error) {
    for (const Field *field = table->fields; field < table->fields + table->field_count; field++)
        if ((field->flags & PHYSICS) && !same_field(field, (const char *)a + field->offset,
                                                    (const char *)b + field->offset, error))
            return FAIL_PREFIXED(error, "%s", field->key);
    return true;
}

static void record_change(const Field *field, const char *path, ChangedKeys *changes) {
    TextList *list = field->flags & PHYSICS ? &changes->physics : &changes->look;
    if (list->count < MAX_CHANGES)
        text_list_add_unique(list, path);
}

static void list_object_changes(const Field *field, const void *a, const void *b, const char *path,
                                const char *map, ChangedKeys *changes) {
    if (!a != !b)
        record_change(field, path, changes);
    for (size_t i = 0; a && b && i < field->table->field_count; i++)
        field_list_changes(&field->table->fields[i], a, b, path, map, changes);
}

static void list_item_changes(const Field *field, FieldList a, FieldList b, const char *path,
                              const char *map, ChangedKeys *changes) {
    // An empty list of lights is not the same as none given.
    if (a.count != b.count || (!a.items != !b.items && !(field->flags & PHYSICS)))
        record_change(field, path, changes);
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        char *item = text_format("%s.%zu", path, i);
        size_t offset = i * field->table->size;
        list_object_changes(field, (char *)a.items + offset, (char *)b.items + offset, item, map,
                            changes);
        free(item);
    }
}

static void list_reference_changes(const Field *field, const void *first, const void *second,
                                   const char *path, const char *map, ChangedKeys *changes) {
    const FieldReference *a = first, *b = second;
    char *shared =
        a->name && same_name(a->name, b->name) ? text_format("%s.%s", map, a->name) : NULL;
    list_object_changes(field, a->value, b->value, shared ? shared : path, map, changes);
    free(shared);
}

void field_list_changes(const Field *field, const void *a, const void *b, const char *path,
                        const char *map, ChangedKeys *changes) {
    const char *left = (const char *)a + field->offset, *right = (const char *)b + field->offset;
    bool is_leaf = !field->table;
    if (is_leaf && same_leaf(field->kind, left, right))
        return;
    char *key = text_format("%s%s%s", path, *path ? "." : "", field->key);
    if (is_leaf)
        record_change(field, key, changes);
    else if (field->kind == FIELD_SECTION)
        list_object_changes(field, left, right, key, map, changes);
    else if (field->kind == FIELD_OPTIONAL)
        list_object_changes(field, field_pointer_at(left), field_pointer_at(right), key, map,
                            changes);
    else if (field->kind == FIELD_REFERENCE)
        list_reference_changes(field, left, right, key, map, changes);
    else
        list_item_changes(field, field_list_at(left), field_list_at(right), key, map, changes);
    free(key);
}
