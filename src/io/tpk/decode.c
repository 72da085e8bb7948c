// Decodes and validates bodies, frames and stored files.
#include "io/tpk/decode.h"

#include "core/model/input_limits.h"
#include "io/tpk/chunks_joints_soft.h"
#include "io/tpk/format.h"
#include "io/tpk/imported.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const uint8_t *at;
    size_t left;
} ByteCursor;

// Returns the bytes and moves past them, or NULL if there are too few.
static const uint8_t *take(ByteCursor *cursor, uint64_t size) {
    if (size > cursor->left)
        return NULL;
    cursor->at += size;
    cursor->left -= size;
    return cursor->at - size;
}

static bool take_copy(ByteCursor *cursor, void *value, size_t size) {
    const uint8_t *bytes = take(cursor, size);
    if (bytes)
        memcpy(value, bytes, size);
    return bytes;
}

static bool is_valid_vector(Vec3 v) { return fabs(v.x) + fabs(v.y) + fabs(v.z) < 1e100; }
static bool is_valid_twist(Twist motion) {
    return is_valid_vector(motion.velocity) && is_valid_vector(motion.spin);
}

static bool is_valid_pose(Pose pose) {
    return is_valid_vector(pose.position) &&
           fabs(quat_dot(pose.orientation, pose.orientation) - 1) < 1e-3;
}

bool tpk_fail_unknown(uint32_t tag, Error *error) {
    char name[5] = {0};
    for (int i = 0; i < 4; i++) {
        int letter = (int)(tag >> 8 * i & 255);
        name[i] = (char)(isalnum(letter) ? letter : '?');
    }
    return FAIL(error, "it holds data of the kind \"%s\", which needs a newer topple", name);
}

bool tpk_decode_bodies(const Bytes *payload, Model *model, Error *error) {
    for (ByteCursor cursor = {payload->items, payload->count}; cursor.left;) {
        BodyRecord record;
        const uint8_t *name =
            take_copy(&cursor, &record, sizeof record) ? take(&cursor, record.name_bytes) : NULL;
        if (!name || model->bodies.count == MAX_BODIES || !is_valid_vector(record.half) ||
            vec3_min_component(record.half) < 0 || !is_valid_vector(record.color) ||
            !isfinite(record.mass))
            return FAIL(error, "damaged: body %zu is not valid", model->bodies.count);
        if (record.shape >= SHAPE_KINDS)
            return FAIL(error, "it has a shape, number %u, that needs a newer topple",
                        record.shape);
        Body body = {
            .name = arena_copy_text(&model->names, (const char *)name, record.name_bytes),
            .desc_index = record.desc_index,
            .member = record.member,
            .shape = {(ShapeKind)record.shape, record.half},
            .fixed = record.flags & TPK_FIXED,
            .driven = (record.flags & TPK_FIXED) && (record.flags & TPK_DRIVEN),
            .late = record.flags & TPK_LATE,
            .ghost = record.flags & TPK_GHOST,
            .mass = record.mass,
            .color = record.color,
        };
        model->has_driven_bodies |= body.driven;
        ARRAY_PUSH(model->bodies, body);
    }
    return true;
}

static bool decode_bounces(ByteCursor cursor, const Model *model, Frame *frame, Error *error) {
    for (uint64_t previous = 0; cursor.left;) {
        BounceRecord record;
        if (!take_copy(&cursor, &record, sizeof record) || record.id >= model->bodies.count ||
            record.id < previous || !isfinite(record.time) || !is_valid_pose(record.pose) ||
            !is_valid_twist(record.before) || !is_valid_twist(record.after))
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
           is_valid_vector(impact->position) && is_valid_vector(impact->normal) &&
           is_valid_vector((Vec3){impact->time, impact->speed, impact->impulse});
}

static bool decode_impacts(ByteCursor cursor, const Model *model, Frame *frame, Error *error) {
    frame->has_impact_records = true;
    while (cursor.left) {
        ImpactRecord record = {0};
        bool whole = take_copy(&cursor, &record, sizeof record);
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
        if (!take_copy(&cursor, &crossing, sizeof crossing) ||
            !(vec3_length(crossing.images) < 1e12))
            return FAIL(error, "damaged: a periodic crossing is not valid");
        ARRAY_PUSH(frame->crossings, crossing);
    }
    return true;
}

// A block that is not a column.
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
    case BLOCK_SNAPSHOT:
        return tpk_decode_snapshot(content, block.size, frame, error);
    case BLOCK_CROSSINGS:
        return decode_crossings((ByteCursor){content, block.size}, frame, error);
    case BLOCK_VALUES:
        return tpk_decode_values(content, block.size, frame->states.count, model, frame, error);
    default:
        return !(block.flags & TPK_REQUIRED) || tpk_fail_unknown(block.tag, error);
    }
}

static bool decode_states(const uint8_t *const *columns, const Model *model, Frame *frame,
                          Error *error) {
    for (size_t i = 0; i < frame->states.count; i++) {
        uint32_t id = (uint32_t)i;
        if (columns[0])
            memcpy(&id, columns[0] + i * sizeof id, sizeof id);
        BodyState *state = &frame->states.items[i];
        if (id >= model->bodies.count || (i > 0 && id <= state[-1].id))
            return FAIL(error, "damaged: the body ids are not valid");
        *state = TPK_DEFAULT_STATE;
        state->id = id;
        state->radius = tpk_default_radius(&model->bodies.items[id]);
        state->value_row = frame->values.count ? (uint32_t)i + 1 : 0;
        UNROLLED for (int k = 1; k < COLUMN_COUNT; k++) {
            if (columns[k])
                memcpy((char *)state + COLUMNS[k].offset, columns[k] + i * COLUMNS[k].size,
                       COLUMNS[k].size);
        }
        if (!is_valid_pose(state->pose) || !is_valid_twist(state->motion) ||
            !is_valid_vector(state->tint.keep) || !is_valid_vector(state->tint.add) ||
            !(state->radius >= 0 && state->radius < 1e100) ||
            !(state->new_mass >= 0 && state->new_mass <= MAX_MASS))
            return FAIL(error, "damaged: the state of body %u is not valid", id);
    }
    return true;
}

static int column_with_tag(uint32_t tag) {
    for (int k = 0; k < COLUMN_COUNT; k++)
        if (COLUMNS[k].tag == tag)
            return k;
    return -1;
}

bool tpk_decode_frame(const Bytes *payload, const Model *model, Frame *frame, Error *error) {
    ByteCursor cursor = {payload->items, payload->count};
    uint64_t count;
    if (!take_copy(&cursor, &count, sizeof count) || count > model->bodies.count)
        return FAIL(error, "damaged: its count of bodies is not valid");
    const uint8_t *columns[COLUMN_COUNT] = {0};
    frame->bounces.count = frame->impacts.count = frame->values.count = frame->crossings.count = 0;
    frame->has_impact_records = frame->is_snapshot = false;
    frame->cell = (Cell){0};
    joint_soft_clear(&frame->joint_soft);
    ARRAY_RESIZE(frame->states, count);
    while (cursor.left) {
        BlockHeader block;
        const uint8_t *content =
            take_copy(&cursor, &block, sizeof block) ? take(&cursor, block.size) : NULL;
        int k = content ? column_with_tag(block.tag) : -1;
        if (!content || (k >= 0 && block.size != count * COLUMNS[k].size))
            return FAIL(error, "damaged: a block has the wrong size");
        if (k >= 0)
            columns[k] = content;
        else if (!decode_block(block, content, model, frame, error))
            return false;
    }
    return decode_states(columns, model, frame, error);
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
