// Encodes the columns of a keyframe, plain or packed.
#include "io/tpk/packed_numbers.h"
#include "io/tpk/state_groups.h"

_Static_assert((int)TPK_GROUP_BODIES <= (int)MAX_PACKED_NUMBERS, "a group is packed at once");

// Some of a frame's states, on their way into a payload.
typedef struct {
    const Frame *frame;
    const BodyState *states;
    size_t count;
    const Model *model;
    Bytes *payload;
} GroupEncoder;

// Like memcmp on whole words, but with no call or branch.
static inline uint64_t differing_bits(const void *first, const void *second, size_t size) {
    uint64_t bits = 0;
    UNROLLED for (size_t at = 0; at < size; at += sizeof bits) {
        uint64_t a, b;
        memcpy(&a, (const char *)first + at, sizeof a);
        memcpy(&b, (const char *)second + at, sizeof b);
        bits |= a ^ b;
    }
    return bits;
}

// Bit k is set if some body's value in column k is not the default.
static unsigned needed_columns(const GroupEncoder *group, uint32_t first_id) {
    unsigned needed = group->model->values.count ? 1U << VALUES_COLUMN : 0;
    const BodyState plain = TPK_DEFAULT_STATE;
    uint64_t differences[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < group->count; i++) {
        const BodyState *state = &group->states[i];
        double radius = tpk_default_radius(&group->model->bodies.items[state->id]);
        differences[ID_COLUMN] |= state->id ^ (first_id + (uint32_t)i);
        differences[RADIUS_COLUMN] |= differing_bits(&state->radius, &radius, sizeof radius);
        UNROLLED for (int k = POSITION_COLUMN; k < COLUMN_COUNT; k++) {
            if (k != RADIUS_COLUMN)
                differences[k] |=
                    differing_bits((const char *)state + COLUMNS[k].offset,
                                   (const char *)&plain + COLUMNS[k].offset, COLUMNS[k].size);
        }
    }
    for (int k = 0; k < COLUMN_COUNT; k++)
        needed |= (unsigned)(differences[k] != 0) << k;
    return needed;
}

// One number of each body in a column.
static void gather(const GroupEncoder *group, int k, size_t part, double *numbers) {
    const BodyState *states = group->states;
    if (k == ID_COLUMN) {
        for (size_t i = 0; i < group->count; i++)
            numbers[i] = states[i].id;
    } else if (k == VALUES_COLUMN) {
        for (size_t i = 0; i < group->count; i++)
            numbers[i] = frame_value(group->frame, &states[i], group->model, part);
    } else {
        for (size_t i = 0, offset = COLUMNS[k].offset + part * sizeof *numbers; i < group->count;
             i++)
            memcpy(&numbers[i], (const char *)&states[i] + offset, sizeof *numbers);
    }
}

static void add_packed(const GroupEncoder *group, int k) {
    const Cell *cell = &group->frame->cell;
    for (size_t part = 0; part * sizeof(double) < column_bytes(k, group->model); part++) {
        double numbers[TPK_GROUP_BODIES];
        gather(group, k, part, numbers);
        AffineHint hint = {0};
        if (k == POSITION_COLUMN)
            hint = (AffineHint){vec3_at(cell->origin, (int)part),
                                vec3_at(cell->edges[part], (int)part)};
        tpk_pack_numbers(numbers, group->count, hint, group->payload);
    }
}

static inline void add_plain(const GroupEncoder *group, int k) {
    size_t size = column_bytes(k, group->model), start = group->payload->count;
    ARRAY_RESIZE(*group->payload, start + group->count * size);
    uint8_t *to = group->payload->items + start;
    for (size_t i = 0; i < group->count; i++, to += size) {
        const BodyState *state = &group->states[i];
        if (k != VALUES_COLUMN)
            memcpy(to, (const char *)state + COLUMNS[k].offset, size);
        for (size_t part = 0; k == VALUES_COLUMN && part < group->model->values.count; part++)
            memcpy(to + part * sizeof(double),
                   &(double){frame_value(group->frame, state, group->model, part)}, sizeof(double));
    }
}

// Plain columns are the quicker to read, so packing must save an eighth.
static inline void add_column(const GroupEncoder *group, int k, bool packs) {
    Bytes *payload = group->payload;
    size_t start = tpk_begin_block(payload), content = payload->count;
    if (packs)
        add_packed(group, k);
    packs &= 8 * (payload->count - content) < 7 * group->count * column_bytes(k, group->model);
    if (!packs) {
        payload->count = content;
        add_plain(group, k);
    }
    tpk_end_block(payload, start, k == VALUES_COLUMN ? BLOCK_VALUES : COLUMNS[k].tag,
                  (k == VALUES_COLUMN ? 0U : TPK_REQUIRED) | (packs ? TPK_PACKED : 0U));
}

void tpk_encode_states(const Frame *frame, size_t first, size_t count, const Model *model,
                       bool packs, Bytes *payload) {
    GroupEncoder group = {frame, frame->states.items + first, count, model, payload};
    uint32_t first_id = packs ? group.states->id : 0;
    unsigned needed = needed_columns(&group, first_id);
    size_t start = packs ? tpk_begin_block(payload) : 0;
    if (packs)
        bytes_append(payload, &first_id, sizeof first_id);
    _Pragma("GCC unroll 9") for (int k = 0; k <= VALUES_COLUMN; k++) {
        if (needed >> k & 1)
            add_column(&group, k, packs);
    }
    if (packs)
        tpk_end_block(payload, start, BLOCK_GROUP, TPK_REQUIRED);
}
