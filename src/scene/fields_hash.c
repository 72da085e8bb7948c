#include "scene/fields_hash.h"

#include "core/model/optional.h"
#include "core/model/rate.h"

static void add_field(FieldHashing *hashing, Hasher *hasher, const Field *field, const void *owner);

static void add_object(FieldHashing *hashing, Hasher *hasher, const Table *table,
                       const void *object) {
    bool is_given = object != NULL;
    HASHER_ADD(hasher, is_given);
    for (size_t i = 0; is_given && i < table->field_count; i++)
        add_field(hashing, hasher, &table->fields[i], object);
}

static void add_reference(FieldHashing *hashing, Hasher *hasher, const Table *table,
                          FieldReference reference) {
    if (!reference.value) {
        hasher_add_text(hasher, reference.name);
        return;
    }
    if (reference.value != hashing->last_reference) {
        Hasher own;
        own.so_far = (Hash){0};
        own.held = 0;
        add_object(hashing, &own, table, reference.value);
        hashing->last_reference = reference.value;
        hashing->last_reference_hash = hasher_finish(&own);
    }
    HASHER_ADD(hasher, hashing->last_reference_hash);
}

static void add_either(Hasher *hasher, const NumberOrName *either) {
    HASHER_ADD(hasher, either->given);
    HASHER_ADD(hasher, either->number);
    hasher_add_text(hasher, either->name);
}

static void add_list(FieldHashing *hashing, Hasher *hasher, const Field *field, FieldList list) {
    // An empty list of lights is not the same as none given.
    uint64_t count = list.count + (list.items && !(field->flags & PHYSICS));
    HASHER_ADD(hasher, count);
    if (field->kind == FIELD_COLORS) {
        hasher_add(hasher, list.items, list.count * sizeof(Vec3));
        return;
    }
    for (size_t i = 0; list.items && i < list.count; i++) {
        if (field->kind == FIELD_EITHERS) {
            add_either(hasher, (const NumberOrName *)list.items + i);
            continue;
        }
        const void *item = (const char *)list.items + i * field->table->size;
        if (field->kind == FIELD_MAP)
            hasher_add_text(hasher, *(const char *const *)item);
        add_object(hashing, hasher, field->table, item);
    }
}

static void add_file(FieldHashing *hashing, Hasher *hasher, const Field *field, const char *name) {
    Hash content = name ? assets_hash_of(hashing->assets, name) : (Hash){0};
    hashing->lacks_physics_file |= name && !hash_is_set(content) && (field->flags & PHYSICS);
    content.low += name != NULL;
    HASHER_ADD(hasher, content);
}

// The switch has no default, so that the compiler points out a new kind of field.
static void add_field(FieldHashing *hashing, Hasher *hasher, const Field *field,
                      const void *owner) {
    if (hashing->only_physics && !(field->flags & PHYSICS))
        return;
    const void *value = (const char *)owner + field->offset;
    switch (field->kind) {
    case FIELD_NUMBER:
        hasher_add(hasher, value, sizeof(double));
        break;
    case FIELD_INTEGER:
    case FIELD_SWITCH:
    case FIELD_CHOICE:
        hasher_add(hasher, value, sizeof(int));
        break;
    case FIELD_FLAG:
        hasher_add(hasher, value, sizeof(bool));
        break;
    case FIELD_VECTOR:
    case FIELD_TRIPLE:
    case FIELD_COLOR:
        hasher_add(hasher, value, sizeof(Vec3));
        break;
    case FIELD_RATE:
        hasher_add(hasher, value, sizeof(Rate));
        break;
    case FIELD_NAME:
        hasher_add_text(hasher, *(const char *const *)value);
        break;
    case FIELD_PATH:
        add_file(hashing, hasher, field, *(const char *const *)value);
        break;
    case FIELD_JSON:
        break;
    case FIELD_EITHER:
        add_either(hasher, value);
        break;
    case FIELD_SECTION:
        add_object(hashing, hasher, field->table, value);
        break;
    case FIELD_OPTIONAL:
        add_object(hashing, hasher, field->table, *(const void *const *)value);
        break;
    case FIELD_REFERENCE:
        add_reference(hashing, hasher, field->table, field_reference_at(value));
        break;
    case FIELD_LIST:
    case FIELD_MAP:
    case FIELD_EITHERS:
    case FIELD_COLORS:
        add_list(hashing, hasher, field, field_list_at(value));
        break;
    }
}

Hash field_hash(FieldHashing *hashing, const Field *field, const void *owner) {
    Hasher hasher = {0};
    add_field(hashing, &hasher, field, owner);
    return hasher_finish(&hasher);
}
