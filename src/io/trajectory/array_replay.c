// Reads a record's rows from its arrays again, where a copy in the row store would only be larger:
// three floats of position would take four doubles there.
#include "io/trajectory/array_reader.h"

// A slot that changes from frame to frame.
typedef struct {
    NpyArray array;
    uint64_t offset, body_stride;
    size_t slot;
    double factor;
} VaryingSlot;

typedef struct {
    size_t bodies, width;
    ARRAY(VaryingSlot) varying;
    Indices constant_slots;
    ARRAY(double) constants; // by body, then as those slots
} ArrayReplay;

static bool read_rows(void *context, uint64_t first, size_t count, double *rows, Error *error) {
    const ArrayReplay *replay = context;
    size_t width = replay->width, body = first % replay->bodies;
    for (size_t i = 0; i < count; i++)
        rows[i * width] = (double)(int64_t)(body + i);
    for (size_t k = 0, slots = replay->constant_slots.count; k < slots; k++)
        for (size_t i = 0, slot = replay->constant_slots.items[k]; i < count; i++)
            rows[i * width + slot] = replay->constants.items[(body + i) * slots + k];
    NpyBuffer buffer = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < replay->varying.count; k++) {
        const VaryingSlot *slot = &replay->varying.items[k];
        NpyRun run = {first / replay->bodies, slot->offset + body * slot->body_stride,
                      slot->body_stride, count};
        const uint8_t *at;
        ok = npy_array_load_run(&slot->array, run, &buffer, &at, error);
        if (ok)
            npy_read_numbers(slot->array.type, at, run.stride, count, rows + slot->slot, width);
        for (size_t i = 0; ok && slot->factor != 1 && i < count; i++)
            rows[i * width + slot->slot] *= slot->factor;
    }
    free(buffer.bytes.items);
    return ok;
}

static void free_replay(void *context) {
    ArrayReplay *replay = context;
    for (size_t k = 0; k < replay->varying.count; k++)
        npy_array_free(&replay->varying.items[k].array);
    free(replay->varying.items);
    free(replay->constant_slots.items);
    free(replay->constants.items);
    free(replay);
}

// Whether a factor is all that stands between the column's numbers and the row's.
static bool is_only_scaled(const ArrayReader *reader, size_t index) {
    Role role = reader->parser->columns.headings.items[index].role;
    return arrays_column_is_plain(reader, index) && !(role >= ROLE_QW && role <= ROLE_QZ) &&
           !(role >= ROLE_R11 && role <= ROLE_R33) && !(role >= ROLE_ROLL && role < ROLES);
}

static bool can_replay(const ArrayReader *reader) {
    const RowParser *parser = reader->parser;
    bool can = reader->bodies && !reader->has_table_rows && !reader->of[MEANING_PRESENT];
    for (size_t i = 0; i < reader->columns.count; i++) {
        const ColumnBinding *binding = &parser->bindings.items[i];
        if (reader->columns.items[i].array->by_frame && (binding->slot || binding->role == ROLE_ID))
            can &= is_only_scaled(reader, i);
    }
    return can;
}

static bool varies(const ArrayReplay *replay, size_t slot) {
    for (size_t k = 0; k < replay->varying.count; k++)
        if (replay->varying.items[k].slot == slot)
            return true;
    return false;
}

void arrays_replay_if_possible(const ArrayReader *reader) {
    RawTrajectory *raw = reader->parser->raw;
    if (!can_replay(reader))
        return;
    ArrayReplay *replay = memory_new(1, sizeof *replay);
    *replay = (ArrayReplay){reader->bodies, raw->store.width};
    for (size_t i = 0; i < reader->columns.count; i++) {
        const ArrayColumn *column = &reader->columns.items[i];
        const ColumnBinding *binding = &reader->parser->bindings.items[i];
        if (column->array->by_frame && binding->slot)
            ARRAY_PUSH(replay->varying,
                       (VaryingSlot){npy_array_share(&column->array->npy), column->offset,
                                     column->array->body_stride, binding->slot,
                                     binding->extra ? 1 : binding->factor});
    }
    for (uint32_t slot = 1; slot < replay->width; slot++)
        if (!varies(replay, slot))
            ARRAY_PUSH(replay->constant_slots, slot);
    for (size_t body = 0; body < replay->bodies; body++)
        for (size_t k = 0; k < replay->constant_slots.count; k++)
            ARRAY_PUSH(replay->constants,
                       raw_first_row(raw, body)[replay->constant_slots.items[k]]);
    row_store_set_source(&raw->store, (RowSource){read_rows, free_replay, replay});
}
