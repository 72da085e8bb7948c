// Encodes, decodes and validates bodies and their names.
#include "io/tpk/body_chunks.h"

#include "core/model/input_limits.h"
#include "io/tpk/format.h"
#include "io/tpk/packed_numbers.h"

// The lists of numbers in a packed group.
enum {
    FIELD_SHAPE,
    FIELD_FLAGS,
    FIELD_DESC,
    FIELD_MEMBER,
    FIELD_HALF,
    FIELD_MASS = FIELD_HALF + 3,
    FIELD_COLOR,
    FIELD_NUMBER = FIELD_COLOR + 3,
    FIELDS
};

enum { MAX_NAME_DIGITS = 15 };

typedef struct {
    uint32_t bodies;
    uint32_t is_numbered; // each name is the one text and a number; otherwise each has a text
    uint64_t text_bytes;
} BodyGroupHeader;

// The padding keeps the lists out of each other's cache sets.
typedef double BodyFields[FIELDS][TPK_GROUP_BODIES + 8];

static uint32_t flags_of(const Body *body) {
    return (body->fixed ? TPK_FIXED : 0U) | (body->late ? TPK_LATE : 0U) |
           (body->ghost ? TPK_GHOST : 0U) | (body->driven ? TPK_DRIVEN : 0U);
}

void tpk_encode_bodies(const Body *bodies, size_t count, Bytes *payload) {
    for (const Body *body = bodies; body < bodies + count; body++) {
        BodyRecord record = {
            .shape = body->shape.kind,
            .flags = flags_of(body),
            .desc_index = body->desc_index,
            .member = body->member,
            .half = body->shape.half,
            .mass = body->mass,
            .inertia = vec3_scale(shape_inertia(body->shape), body->mass),
            .color = *body->color,
            .name_bytes = strlen(body->name),
        };
        bytes_append(payload, &record, sizeof record);
        bytes_append(payload, body->name, record.name_bytes);
    }
}

static bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Whether every name is the first one's stem and then a number with no leading zero.
static bool read_name_numbers(const Body *bodies, size_t count, size_t *stem, double *numbers) {
    *stem = strlen(bodies->name);
    while (*stem && is_decimal_digit(bodies->name[*stem - 1]))
        --*stem;
    if (*stem > MAX_NAME_BYTES)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (*stem && strncmp(bodies[i].name, bodies->name, *stem) != 0)
            return false;
        const char *digits = bodies[i].name + *stem;
        int64_t number = 0, length = 0;
        for (; length < MAX_NAME_DIGITS && is_decimal_digit(digits[length]); length++)
            number = number * 10 + (digits[length] - '0');
        if (!length || digits[length] || (*digits == '0' && length > 1))
            return false;
        numbers[i] = (double)number;
    }
    return true;
}

void tpk_pack_bodies(const Body *bodies, size_t count, Bytes *payload) {
    BodyFields fields;
    for (size_t i = 0; i < count; i++) {
        const Body *body = &bodies[i];
        fields[FIELD_SHAPE][i] = body->shape.kind;
        fields[FIELD_FLAGS][i] = flags_of(body);
        fields[FIELD_DESC][i] = body->desc_index;
        fields[FIELD_MEMBER][i] = body->member;
        fields[FIELD_MASS][i] = body->mass;
        UNROLLED for (int axis = 0; axis < 3; axis++) {
            fields[FIELD_HALF + axis][i] = vec3_at(body->shape.half, axis);
            fields[FIELD_COLOR + axis][i] = vec3_at(*body->color, axis);
        }
    }
    size_t stem;
    BodyGroupHeader header = {(uint32_t)count,
                              read_name_numbers(bodies, count, &stem, fields[FIELD_NUMBER])};
    size_t texts = header.is_numbered ? 1 : count;
    for (size_t i = 0; i < texts; i++)
        header.text_bytes += (header.is_numbered ? stem : strlen(bodies[i].name)) + 1;
    bytes_append(payload, &header, sizeof header);
    for (size_t i = 0; i < texts; i++) {
        bytes_append(payload, bodies[i].name, header.is_numbered ? stem : strlen(bodies[i].name));
        ARRAY_PUSH(*payload, 0);
    }
    for (size_t field = 0; field < FIELD_NUMBER + header.is_numbered; field++)
        tpk_pack_numbers(fields[field], count, (AffineHint){0}, payload);
}

static bool fail_body(const Model *model, Error *error) {
    return FAIL(error, "damaged: body %zu is not valid", model->bodies.count);
}

// The model must own the name already.
static inline bool add_body(const BodyRecord *record, const char *name, Model *model,
                            Error *error) {
    if (model->bodies.count == MAX_RUN_BODIES || !tpk_is_valid_vector(record->half) ||
        vec3_min_component(record->half) < 0 || !tpk_is_valid_vector(record->color) ||
        !isfinite(record->mass) || record->member > BODY_MEMBER_MASK)
        return fail_body(model, error);
    if (record->shape >= SHAPE_KINDS)
        return FAIL(error, "it has a shape, number %u, that needs a newer topple", record->shape);
    ARRAY_RESERVE(model->bodies, model->bodies.count + 1);
    // Member by member, since an initialiser would clear it first, and slowly.
    Body *body = &model->bodies.items[model->bodies.count++];
    body->name = name;
    body->desc_index = record->desc_index;
    body->member = record->member & BODY_MEMBER_MASK;
    body->shape = (Shape){(ShapeKind)record->shape, record->half};
    body->fixed = record->flags & TPK_FIXED;
    body->driven = body->fixed && (record->flags & TPK_DRIVEN);
    body->late = record->flags & TPK_LATE;
    body->soft = false;
    body->ghost = record->flags & TPK_GHOST;
    body->mass = record->mass;
    body->color = NULL; // the scene gives it
    model->has_driven_bodies |= body->driven;
    return true;
}

bool tpk_decode_bodies(const Bytes *payload, Model *model, Error *error) {
    for (ByteCursor cursor = {payload->items, payload->count}; cursor.left;) {
        BodyRecord record;
        const uint8_t *name = cursor_copy(&cursor, &record, sizeof record)
                                  ? cursor_take(&cursor, record.name_bytes)
                                  : NULL;
        if (!name)
            return fail_body(model, error);
        if (!add_body(&record,
                      arena_copy_text(&model->names, (const char *)name, record.name_bytes), model,
                      error))
            return false;
    }
    return true;
}

static bool is_whole(double number, double limit) {
    return number >= 0 && number < limit && (double)(int64_t)number == number;
}

// NULL if it is not valid.
static const char *take_name(ByteCursor *texts, const double *number, Arena *names) {
    const char *text = (const char *)texts->at;
    if (number)
        return texts->left && texts->left <= MAX_NAME_BYTES + 1 && is_whole(*number, 1e15)
                   ? arena_numbered_text(names, text, texts->left - 1, (uint64_t)*number)
                   : NULL;
    size_t length = strnlen(text, texts->left);
    return cursor_take(texts, length + 1) ? arena_copy_text(names, text, length) : NULL;
}

static bool unpack_group(ByteCursor *cursor, Model *model, Error *error) {
    BodyGroupHeader header;
    if (!cursor_copy(cursor, &header, sizeof header) || header.bodies > TPK_GROUP_BODIES ||
        header.is_numbered > 1)
        return fail_body(model, error);
    ByteCursor texts = {cursor_take(cursor, header.text_bytes), header.text_bytes};
    BodyFields fields;
    bool ok = texts.at != NULL;
    for (size_t field = 0; ok && field < FIELD_NUMBER + header.is_numbered; field++)
        ok = tpk_unpack_numbers(cursor, header.bodies, fields[field], 1);
    for (size_t i = 0; ok && i < header.bodies; i++) {
        double row[FIELD_NUMBER];
        _Pragma("GCC unroll 11") for (int field = 0; field < FIELD_NUMBER; field++) row[field] =
            fields[field][i];
        const char *name =
            take_name(&texts, header.is_numbered ? &fields[FIELD_NUMBER][i] : NULL, &model->names);
        UNROLLED for (int field = 0; field < FIELD_HALF; field++) ok &=
            is_whole(row[field], 0x1p32);
        if (!ok || !name)
            return fail_body(model, error);
        BodyRecord record = {
            (uint32_t)row[FIELD_SHAPE],
            (uint32_t)row[FIELD_FLAGS],
            (uint32_t)row[FIELD_DESC],
            (uint32_t)row[FIELD_MEMBER],
            {row[FIELD_HALF], row[FIELD_HALF + 1], row[FIELD_HALF + 2]},
            row[FIELD_MASS],
            .color = {row[FIELD_COLOR], row[FIELD_COLOR + 1], row[FIELD_COLOR + 2]}};
        if (!add_body(&record, name, model, error))
            return false;
    }
    return ok || fail_body(model, error);
}

bool tpk_unpack_bodies(const Bytes *payload, Model *model, Error *error) {
    for (ByteCursor cursor = {payload->items, payload->count}; cursor.left;)
        if (!unpack_group(&cursor, model, error))
            return false;
    return true;
}
