#include "io/tpk/optional_data.h"

#include "io/tpk/chunk_read.h"

typedef struct {
    double force, arm; // the greatest force, and component of an arm
} ContactScales;

// A force is the top of a float, over the greatest: five bits of exponent and eleven of fraction.
enum { FORCE_SHIFT = 12, FORCE_BASE = (127 << 11) - UINT16_MAX };

enum { MAX_VARINT_BYTES = 5, MAX_CONTACT_BYTES = 2 * MAX_VARINT_BYTES + 4 * sizeof(int16_t) };

static uint16_t encode_force(double fraction) {
    float rounded = (float)fraction;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    bits = (bits + (1 << (FORCE_SHIFT - 1))) >> FORCE_SHIFT;
    return (uint16_t)(bits > FORCE_BASE ? bits - FORCE_BASE : 0);
}

static double decode_force(uint16_t code) {
    uint32_t bits = (uint32_t)(code + FORCE_BASE) << FORCE_SHIFT;
    float fraction;
    memcpy(&fraction, &bits, sizeof fraction);
    return fraction;
}

// Zigzag LEB128, as in Protocol Buffers.
static uint8_t *put_varint(uint8_t *at, int64_t number) {
    uint64_t bits = number < 0 ? (uint64_t)(-2 * number - 1) : (uint64_t)(2 * number);
    for (; bits > 127; bits >>= 7)
        *at++ = (uint8_t)(bits | 128);
    *at = (uint8_t)bits;
    return at + 1;
}

static bool take_varint(ByteCursor *cursor, int64_t *number) {
    int64_t bits = 0;
    for (int i = 0; i < MAX_VARINT_BYTES && cursor->left; i++) {
        uint8_t byte = *cursor_take(cursor, 1);
        bits |= (int64_t)(byte & 127) << 7 * i;
        *number = bits & 1 ? -(bits + 1) / 2 : bits / 2;
        if (byte < 128)
            return true;
    }
    return false;
}

static void encode_contacts(Bytes *payload, const ContactForce *contacts, size_t count) {
    ContactScales scales = {0};
    for (const ContactForce *contact = contacts; contact < contacts + count; contact++) {
        scales.force = scalar_max(scales.force, contact->force);
        if (contact->b == BOND_NO_BODY)
            scales.arm =
                scalar_max(scales.arm, vec3_max_component(vec3_abs(vec3_from(contact->arm))));
    }
    bytes_append(payload, &scales, sizeof scales);
    ARRAY_RESERVE(*payload, payload->count + count * MAX_CONTACT_BYTES);
    uint8_t *at = payload->items + payload->count;
    int64_t previous = 0;
    for (const ContactForce *contact = contacts; contact < contacts + count; contact++) {
        bool has_arm = contact->b == BOND_NO_BODY;
        at = put_varint(at, contact->a - previous);
        at = put_varint(at, has_arm ? 0 : (int64_t)contact->b - contact->a);
        previous = contact->a;
        uint16_t force = encode_force(contact->force / scales.force);
        at = mempcpy(at, &force, sizeof force);
        for (int axis = 0; has_arm && axis < 3; axis++) {
            double length = vec3_at(vec3_from(contact->arm), axis);
            int16_t code = (int16_t)(length == 0 ? 0 : round(length / scales.arm * INT16_MAX));
            at = mempcpy(at, &code, sizeof code);
        }
    }
    payload->count = (size_t)(at - payload->items);
}

void tpk_add_contact_forces(Bytes *payload, const Frame *frame) {
    size_t start = tpk_begin_block(payload);
    if (frame->contact_forces.count)
        encode_contacts(payload, frame->contact_forces.items, frame->contact_forces.count);
    tpk_end_block(payload, start, BLOCK_CONTACTS, 0);
}

static bool decode_contacts(ByteCursor cursor, int64_t bodies, ContactForces *forces) {
    ContactScales scales = {1, 0};
    if (cursor.left && !cursor_copy(&cursor, &scales, sizeof scales))
        return false;
    if (!(scales.force > 0 && scales.force < 1e100 && scales.arm >= 0 && scales.arm < 1e30))
        return false;
    for (int64_t a = 0, step, to_other; cursor.left;) {
        uint16_t force;
        int16_t arm[3] = {0};
        if (!take_varint(&cursor, &step) || !take_varint(&cursor, &to_other) ||
            !cursor_copy(&cursor, &force, sizeof force) ||
            (!to_other && !cursor_copy(&cursor, arm, sizeof arm)))
            return false;
        a += step;
        if (a < 0 || a >= bodies || a + to_other < 0 || a + to_other >= bodies)
            return false;
        ARRAY_PUSH(*forces,
                   (ContactForce){(uint32_t)a, to_other ? (uint32_t)(a + to_other) : BOND_NO_BODY,
                                  decode_force(force) * scales.force,
                                  float3_from(vec3_scale((Vec3){arm[0], arm[1], arm[2]},
                                                         scales.arm / INT16_MAX))});
    }
    return true;
}

bool tpk_read_contact_forces(const TpkReader *reader, const Model *model, size_t keyframe,
                             Bytes *scratch, ContactForces *forces, bool *is_recorded,
                             Error *error) {
    forces->count = 0;
    *is_recorded = false;
    if (!tpk_read_keyframe_payload(reader, keyframe, scratch, error))
        return false;
    ByteCursor cursor = {scratch->items, scratch->count};
    bool ok = cursor_take(&cursor, sizeof(uint64_t));
    while (ok && cursor.left && !*is_recorded) {
        BlockHeader block;
        const uint8_t *content = tpk_take_block(&cursor, &block);
        *is_recorded = content && block.tag == BLOCK_CONTACTS;
        ok = content && (!*is_recorded || decode_contacts((ByteCursor){content, block.size},
                                                          (int64_t)model->bodies.count, forces));
    }
    return ok || FAIL(error, "%s: keyframe %zu: damaged: its contact forces are not valid",
                      reader->name, keyframe);
}

bool tpk_writer_add_steps(TpkWriter *writer, const Steps *steps, Error *error) {
    size_t size = steps->count * sizeof *steps->items;
    ChunkHeader header = {CHUNK_STEPS, .size = size, .payload_crc = tpk_crc(steps->items, size)};
    return tpk_write_header(writer, header, error) &&
           output_file_write(writer->file, steps->items, size, error);
}

bool tpk_read_steps(const TpkReader *reader, Steps *steps, Error *error) {
    Bytes payload = {0};
    bool ok = tpk_read_optional_chunk(reader, CHUNK_STEPS, &payload, error);
    steps->count = 0;
    if (ok && payload.count == reader->keyframes.count * sizeof(double)) {
        ARRAY_RESIZE(*steps, reader->keyframes.count);
        memcpy(steps->items, payload.items, payload.count);
    }
    free(payload.items);
    return ok;
}
