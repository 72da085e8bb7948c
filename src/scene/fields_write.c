#include "scene/fields_write.h"

#include "core/base/number_text.h"
#include "core/model/optional.h"
#include "core/model/rate.h"
#include "scene/field_values.h"

static void write_number(double number, Bytes *text) {
    char digits[NUMBER_TEXT_BYTES];
    text_from_number(number, digits);
    text_append(text, "%s", isfinite(number) ? digits : "null");
}

static void write_vector(const Vec3 *vector, Bytes *text) {
    for (int axis = 0; axis < 3; axis++) {
        text_append(text, "%s", axis ? ", " : "[");
        write_number(vec3_at(*vector, axis), text);
    }
    text_append(text, "]");
}

// In hexadecimal if that is exact, as it is for most.
static void write_color(const Vec3 *color, Bytes *text) {
    Vec3 levels = {round(255 * color->x), round(255 * color->y), round(255 * color->z)};
    if (vec3_distance(vec3_scale(*color, 255), levels) < 1e-9)
        text_append(text, "\"#%02x%02x%02x\"", (unsigned)levels.x, (unsigned)levels.y,
                    (unsigned)levels.z);
    else
        write_vector(color, text);
}

static void write_either(const NumberOrName *either, Bytes *text) {
    if (either->name)
        text_append_quoted(text, either->name);
    else
        write_number(either->number, text);
}

// Returns whether it has any key.
static bool write_object(const FieldWriting *writing, const Table *table, const void *object,
                         Bytes *text) {
    const Field *first = table->fields;
    int selected =
        first->flags & SELECTOR ? *(const int *)((const char *)object + first->offset) : 0;
    text_append(text, "{");
    size_t start = text->count;
    for (const Field *field = first; field < first + table->field_count; field++)
        if (!field->only || selected < 0 || field->only >> selected & 1)
            field_write(writing, field, object, table->defaults, text);
    text_append(text, "}");
    return text->count > start + 1;
}

static void write_list(const FieldWriting *writing, const Field *field, FieldList list,
                       Bytes *text) {
    bool is_map = field->kind == FIELD_MAP;
    text_append(text, "%s", is_map ? "{" : "[");
    for (size_t i = 0; i < list.count && text->count < writing->most_bytes; i++) {
        const void *item = (const char *)list.items + i * (field->table ? field->table->size : 0);
        text_append(text, "%s", i ? ", " : "");
        if (is_map) {
            text_append_quoted(text, *(const char *const *)item);
            text_append(text, ": ");
        }
        if (field->table)
            write_object(writing, field->table, item, text);
        else if (field->kind == FIELD_COLORS)
            write_color((const Vec3 *)list.items + i, text);
        else
            write_either((const NumberOrName *)list.items + i, text);
    }
    text_append(text, "%s", is_map ? "}" : "]");
}

// A number outside its key's range stands for a key that was left out.
static bool write_amount(const Field *field, double number, Bytes *text) {
    write_number(number, text);
    return number >= field->min && number <= field->max;
}

// Those that are written return whether they have a value.
static bool write_plain(const Field *field, const void *value, Bytes *text) {
    char rate[RATE_TEXT_BYTES];
    switch (field->kind) {
    case FIELD_NUMBER:
        return write_amount(field, *(const double *)value, text);
    case FIELD_INTEGER:
        return write_amount(field, *(const int *)value, text);
    case FIELD_FLAG:
        text_append(text, "%s", *(const bool *)value ? "true" : "false");
        return true;
    case FIELD_SWITCH:
        text_append(text, "%s", *(const Switch *)value == SWITCH_ON ? "true" : "false");
        return *(const Switch *)value != SWITCH_LEFT_OUT;
    case FIELD_CHOICE:
        text_append_quoted(text,
                           *(const int *)value < 0 ? "" : field->choices[*(const int *)value]);
        return *(const int *)value >= 0;
    case FIELD_RATE:
        if (!((const Rate *)value)->frames)
            return false;
        rate_to_text(*(const Rate *)value, rate);
        text_append(text, strchr(rate, '/') ? "\"%s\"" : "%s", rate);
        return true;
    default:
        (field->kind == FIELD_COLOR ? write_color : write_vector)(value, text);
        return vec3_is_given(*(const Vec3 *)value);
    }
}

static bool write_value(const FieldWriting *writing, const Field *field, const void *value,
                        Bytes *text) {
    if (field_plain_bytes(field->kind))
        return write_plain(field, value, text);
    if (field->kind == FIELD_SECTION)
        return write_object(writing, field->table, value, text);
    if (field->kind == FIELD_EITHER) {
        write_either(value, text);
        return ((const NumberOrName *)value)->given;
    }
    // Every other kind begins with a pointer.
    const char *pointer;
    memcpy((void *)&pointer, value, sizeof pointer);
    FieldReference reference = {0};
    if (field->kind == FIELD_REFERENCE)
        memcpy(&reference, value, sizeof reference);
    if (!pointer)
        return reference.value && write_object(writing, field->table, reference.value, text);
    if (field->kind == FIELD_NAME || field->kind == FIELD_REFERENCE) {
        text_append_quoted(text, pointer);
    } else if (field->kind == FIELD_PATH) {
        // Keyframes keep the shapes that were read from files, but not those files.
        Hash content = assets_hash_of(writing->assets, pointer);
        text_append(text, "\"(%s)\"",
                    field->flags & PHYSICS ? "a file" : hash_to_text(content).text);
    } else if (field->kind == FIELD_OPTIONAL) {
        write_object(writing, field->table, pointer, text);
    } else {
        FieldList list;
        memcpy(&list, value, sizeof list);
        write_list(writing, field, list, text);
    }
    return true;
}

void field_write(const FieldWriting *writing, const Field *field, const void *owner,
                 const void *defaults, Bytes *text) {
    const char *value = (const char *)owner + field->offset;
    size_t start = text->count, size = field_plain_bytes(field->kind);
    if (size && !writing->with_defaults && !(field->flags & (REQUIRED | SELECTOR)) &&
        memcmp(value, (const char *)defaults + field->offset, size) == 0)
        return;
    text_append(text, "%s\"%s\": ", text->items[start - 1] == '{' ? "" : ", ", field->key);
    if (!write_value(writing, field, value, text))
        text->items[text->count = start] = '\0';
}
