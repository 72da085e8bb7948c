// Content hashes of structs, by their field table.
#include "scene/fields/fields_hash.h"

#include "core/model/optional.h"
#include "core/model/rate.h"

static void add_field(FieldHashContext *context, Hasher *hasher, const Field *field,
                      const void *owner);

static void add_object(FieldHashContext *context, Hasher *hasher, const FieldTable *table,
                       const void *object) {
    bool is_given = object != NULL;
    HASHER_ADD(hasher, is_given);
    for (size_t i = 0; is_given && i < table->field_count; i++)
        add_field(context, hasher, &table->fields[i], object);
}

static void add_reference(FieldHashContext *context, Hasher *hasher, const FieldTable *table,
                          FieldReference reference) {
    if (!reference.value) {
        hasher_add_text(hasher, reference.name);
        return;
    }
    if (reference.value != context->last_reference) {
        Hasher inner;
        inner.digest = (Hash){0};
        inner.buffered = 0;
        add_object(context, &inner, table, reference.value);
        context->last_reference = reference.value;
        context->last_reference_hash = hasher_finish(&inner);
    }
    HASHER_ADD(hasher, context->last_reference_hash);
}

static void add_number_or_name(Hasher *hasher, const NumberOrName *value) {
    HASHER_ADD(hasher, value->given);
    HASHER_ADD(hasher, value->number);
    hasher_add_text(hasher, value->name);
}

static void add_list(FieldHashContext *context, Hasher *hasher, const Field *field,
                     FieldList list) {
    // An empty list of lights is not the same as none given.
    uint64_t count = list.count + (list.items && !(field->flags & PHYSICS));
    HASHER_ADD(hasher, count);
    if (field->kind == FIELD_COLORS || field->kind == FIELD_VECTORS) {
        hasher_add(hasher, list.items, list.count * sizeof(Vec3));
        return;
    }
    for (size_t i = 0; list.items && i < list.count; i++) {
        if (field->kind == FIELD_NUMBERS_OR_NAMES) {
            add_number_or_name(hasher, (const NumberOrName *)list.items + i);
            continue;
        }
        const void *item = (const char *)list.items + i * field->table->size;
        if (field->kind == FIELD_MAP)
            hasher_add_text(hasher, *(const char *const *)item);
        add_object(context, hasher, field->table, item);
    }
}

static void add_file(FieldHashContext *context, Hasher *hasher, const Field *field,
                     const char *name) {
    Hash content = name ? assets_hash_of(context->assets, name) : (Hash){0};
    context->lacks_physics_file |= name && !hash_is_set(content) && (field->flags & PHYSICS);
    // Only a model's shape moves anything, so a new texture is not simulated again.
    const Asset *model = name ? assets_named(context->assets, name) : NULL;
    if (model && hash_is_set(model->geometry_hash))
        content = context->only_physics ? model->geometry_hash
                                        : hash_combine(content, model->references_hash);
    content.low += name != NULL;
    HASHER_ADD(hasher, content);
}

// The switch has no default, so that the compiler points out a new kind of field.
static void add_field(FieldHashContext *context, Hasher *hasher, const Field *field,
                      const void *owner) {
    if (context->only_physics && !(field->flags & PHYSICS))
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
    case FIELD_BOOL:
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
        add_file(context, hasher, field, *(const char *const *)value);
        break;
    case FIELD_JSON:
        break;
    case FIELD_NUMBER_OR_NAME:
        add_number_or_name(hasher, value);
        break;
    case FIELD_SECTION:
        add_object(context, hasher, field->table, value);
        break;
    case FIELD_OPTIONAL:
        add_object(context, hasher, field->table, *(const void *const *)value);
        break;
    case FIELD_REFERENCE:
        add_reference(context, hasher, field->table, field_reference_at(value));
        break;
    case FIELD_LIST:
    case FIELD_MAP:
    case FIELD_NUMBERS_OR_NAMES:
    case FIELD_COLORS:
    case FIELD_VECTORS:
        add_list(context, hasher, field, field_list_at(value));
        break;
    }
}

Hash field_hash(FieldHashContext *context, const Field *field, const void *owner) {
    Hasher hasher = {0};
    add_field(context, &hasher, field, owner);
    return hasher_finish(&hasher);
}
