// Decodes and validates frames and stored files.
#include "io/tpk/decode.h"

#include "io/tpk/chunks_joints_soft.h"
#include "io/tpk/format.h"
#include "io/tpk/imported.h"
#include "io/tpk/records.h"

#include <ctype.h>
#include <string.h>

bool tpk_fail_unknown(uint32_t tag, Error *error) {
    char name[5] = {0};
    for (int i = 0; i < 4; i++) {
        int letter = (int)(tag >> 8 * i & 255);
        name[i] = (char)(isalnum(letter) ? letter : '?');
    }
    return FAIL(error, "it holds data of the kind \"%s\", which needs a newer topple", name);
}

static bool decode_bounces(ByteCursor cursor, const Model *model, Frame *frame, Error *error) {
    for (uint64_t previous = 0; cursor.left;) {
        BounceRecord record;
        if (!cursor_copy(&cursor, &record, sizeof record) || record.id >= model->bodies.count ||
            record.id < previous || !isfinite(record.time) || !tpk_is_valid_pose(record.pose) ||
            !tpk_is_valid_twist(record.before) || !tpk_is_valid_twist(record.after))
            return FAIL(error, "damaged: a bounce is not valid");
        previous = record.id;
        ARRAY_PUSH(frame->bounces, (Bounce){(uint32_t)record.id, record.time, record.pose,
                                            record.before, record.after});
    }
    return true;
}

static bool is_valid_impact(const Impact *impact, const Model *model) {
    return impact->a < model->bodies.count &&
           (impact->b < model->bodies.count || impact->b == BOUNDS_ID) &&
           tpk_is_valid_vector(impact->position) && tpk_is_valid_vector(impact->normal) &&
           tpk_is_valid_vector((Vec3){impact->time, impact->speed, impact->impulse});
}

static bool decode_impacts(ByteCursor cursor, const Model *model, Frame *frame, Error *error) {
    frame->has_impact_records = true;
    while (cursor.left) {
        ImpactRecord record = {0};
        bool whole = cursor_copy(&cursor, &record, sizeof record);
        Impact impact = {
            .time = record.time,
            .a = record.a,
            .b = record.b,
            .position = record.position,
            .normal = {record.normal.x, record.normal.y, record.normal.z},
            .speed = record.speed,
            .impulse = record.impulse,
        };
        if (!whole || !is_valid_impact(&impact, model))
            return FAIL(error, "damaged: an impact is not valid");
        ARRAY_PUSH(frame->impacts, impact);
    }
    return true;
}

static bool decode_crossings(ByteCursor cursor, Frame *frame, Error *error) {
    for (Crossing crossing; cursor.left;) {
        if (!cursor_copy(&cursor, &crossing, sizeof crossing) ||
            !(vec3_length(crossing.images) < 1e12))
            return FAIL(error, "damaged: a periodic crossing is not valid");
        ARRAY_PUSH(frame->crossings, crossing);
    }
    return true;
}

// A block that holds no states.
static bool decode_block(BlockHeader block, const uint8_t *content, const Model *model,
                         Frame *frame, Error *error) {
    switch (block.tag) {
    case BLOCK_BOUNCES:
        return decode_bounces((ByteCursor){content, block.size}, model, frame, error);
    case BLOCK_IMPACTS:
        return decode_impacts((ByteCursor){content, block.size}, model, frame, error);
    case BLOCK_JOINT_SOFT:
        return tpk_decode_joint_soft(content, block.size, model, &frame->joint_soft, error);
    case BLOCK_WORK:
        return tpk_decode_work(content, block.size, &frame->joint_soft, error);
    case BLOCK_RECORDS:
        return tpk_decode_records((ByteCursor){content, block.size}, frame, error);
    case BLOCK_SNAPSHOT:
        return tpk_decode_snapshot(content, block.size, frame, error);
    case BLOCK_CROSSINGS:
        return decode_crossings((ByteCursor){content, block.size}, frame, error);
    default:
        return !(block.flags & TPK_REQUIRED) || tpk_fail_unknown(block.tag, error);
    }
}

bool tpk_decode_frame(const Bytes *payload, const Model *model, StateIndex *index, Frame *frame,
                      Error *error) {
    ByteCursor cursor = {payload->items, payload->count};
    uint64_t count;
    if (!cursor_copy(&cursor, &count, sizeof count) || count > model->bodies.count)
        return FAIL(error, "damaged: its count of bodies is not valid");
    frame->states.count = frame->values.count = frame->records.count = 0;
    frame->bounces.count = frame->impacts.count = frame->crossings.count = 0;
    frame->has_impact_records = frame->is_snapshot = false;
    frame->cell = (Cell){0};
    joint_soft_clear(&frame->joint_soft);
    index->count = count;
    index->groups.count = 0;
    StateGroup plain = {0};
    while (cursor.left) {
        BlockHeader block;
        const uint8_t *content = tpk_take_block(&cursor, &block);
        if (!content)
            return FAIL(error, "damaged: a block has the wrong size");
        if (!(tpk_block_holds_states(block.tag)
                  ? tpk_index_states(index, &plain, block, content, model, error)
                  : decode_block(block, content, model, frame, error)))
            return false;
    }
    return tpk_index_finish(index, &plain, model, error);
}

bool tpk_decode_file(Bytes *payload, Assets *assets, Error *error) {
    uint64_t name_bytes = 0;
    if (payload->count >= sizeof name_bytes)
        memcpy(&name_bytes, payload->items, sizeof name_bytes);
    if (!name_bytes || name_bytes > payload->count - sizeof name_bytes)
        return FAIL(error, "damaged: the name of a stored file is not valid");
    char *name = memory_new(name_bytes + 1, 1);
    memcpy(name, payload->items + sizeof name_bytes, name_bytes);
    size_t start = sizeof name_bytes + name_bytes;
    payload->count -= start;
    memmove(payload->items, payload->items + start, payload->count);
    ARRAY_PUSH(assets->files, (Asset){.name = name, .content = *payload});
    *payload = (Bytes){0};
    return true;
}
