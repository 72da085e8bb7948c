// Indexes, decodes and validates the columns of a keyframe.
#include "io/tpk/state_groups.h"

#include "core/model/input_limits.h"
#include "io/tpk/decode.h"
#include "io/tpk/packed_numbers.h"

static int column_with_tag(uint32_t tag) {
    for (int k = 0; k < COLUMN_COUNT; k++)
        if (COLUMNS[k].tag == tag)
            return k;
    return tag == BLOCK_VALUES ? VALUES_COLUMN : -1;
}

bool tpk_block_holds_states(uint32_t tag) {
    return tag == BLOCK_GROUP || column_with_tag(tag) >= 0;
}

static size_t group_size(const StateIndex *index, size_t group) {
    size_t left = index->count - group * TPK_GROUP_BODIES;
    return left < TPK_GROUP_BODIES ? left : TPK_GROUP_BODIES;
}

static bool fail_size(Error *error) { return FAIL(error, "damaged: a block has the wrong size"); }

static bool index_column(StateGroup *group, size_t count, BlockHeader block, const uint8_t *content,
                         bool is_packed, const Model *model, Error *error) {
    int k = column_with_tag(block.tag);
    if (k < 0)
        return !(block.flags & TPK_REQUIRED) || tpk_fail_unknown(block.tag, error);
    group->columns[k] = (ByteCursor){content, block.size};
    group->packed = (group->packed & ~(1U << k)) | (unsigned)is_packed << k;
    size_t size = column_bytes(k, model);
    return (is_packed ? block.size >= size / sizeof(double) * MIN_PACKED_BYTES
                      : block.size == count * size) ||
           fail_size(error);
}

bool tpk_index_states(StateIndex *index, StateGroup *plain, BlockHeader block,
                      const uint8_t *content, const Model *model, Error *error) {
    if (block.tag != BLOCK_GROUP)
        return index_column(plain, index->count, block, content, false, model, error);
    StateGroup group = {0};
    ByteCursor cursor = {content, block.size};
    if (index->groups.count * TPK_GROUP_BODIES >= index->count ||
        !cursor_copy(&cursor, &group.first_id, sizeof group.first_id))
        return fail_size(error);
    while (cursor.left) {
        content = tpk_take_block(&cursor, &block);
        if (!content)
            return fail_size(error);
        if (!index_column(&group, group_size(index, index->groups.count), block, content,
                          block.flags & TPK_PACKED, model, error))
            return false;
    }
    ARRAY_PUSH(index->groups, group);
    return true;
}

static void split_into_groups(StateIndex *index, const StateGroup *plain, const Model *model) {
    for (size_t first = 0; first < index->count; first += TPK_GROUP_BODIES) {
        StateGroup group = *plain;
        for (int k = 0; k <= VALUES_COLUMN; k++)
            if (group.columns[k].at)
                cursor_take(&group.columns[k], first * column_bytes(k, model));
        group.first_id = (uint32_t)first;
        if (group.columns[ID_COLUMN].at)
            memcpy(&group.first_id, group.columns[ID_COLUMN].at, sizeof group.first_id);
        ARRAY_PUSH(index->groups, group);
    }
}

static bool fail_ids(Error *error) { return FAIL(error, "damaged: the body ids are not valid"); }

bool tpk_index_finish(StateIndex *index, const StateGroup *plain, const Model *model,
                      Error *error) {
    if (!index->groups.count)
        split_into_groups(index, plain, model);
    const StateGroup *groups = index->groups.items;
    if (index->groups.count * TPK_GROUP_BODIES < index->count)
        return FAIL(error, "damaged: a group of bodies is missing");
    index->has_values = index->count && model->values.count && groups->columns[VALUES_COLUMN].at;
    for (size_t g = 0; g < index->groups.count; g++) {
        if (index->has_values && !groups[g].columns[VALUES_COLUMN].at)
            return FAIL(error, "damaged: a group of bodies lacks its values");
        if (groups[g].first_id >= model->bodies.count ||
            (g && groups[g].first_id <= groups[g - 1].first_id))
            return fail_ids(error);
    }
    return true;
}

static bool unpack_column(ByteCursor column, size_t count, size_t parts, double *numbers,
                          size_t stride, Error *error) {
    for (size_t part = 0; part < parts; part++)
        if (!tpk_unpack_numbers(&column, count, numbers + part, stride))
            return FAIL(error, "damaged: a packed column is not valid");
    return !column.left || fail_size(error);
}

// Ids must rise, from the group's first to below `end`.
static bool decode_ids(const StateGroup *group, size_t count, size_t end, uint32_t *ids,
                       Error *error) {
    ByteCursor column = group->columns[ID_COLUMN];
    if (group->packed & 1U << ID_COLUMN) {
        double numbers[TPK_GROUP_BODIES];
        if (!unpack_column(column, count, 1, numbers, 1, error))
            return false;
        for (size_t i = 0; i < count; i++)
            ids[i] =
                numbers[i] >= 0 && numbers[i] < MAX_RUN_BODIES ? (uint32_t)numbers[i] : UINT32_MAX;
    } else if (column.at) {
        memcpy(ids, column.at, count * sizeof *ids);
    } else {
        for (uint32_t i = 0; i < count; i++)
            ids[i] = group->first_id + i;
    }
    size_t least = group->first_id;
    for (size_t i = 0; i < count; least = (size_t)ids[i++] + 1)
        if (ids[i] < least)
            return fail_ids(error);
    return least <= end || fail_ids(error);
}

static bool is_valid_value(double value, const ValueColumn *column) {
    if (isnan(value))
        return true;
    if (!column->labels.count)
        return isfinite(value);
    return value >= 0 && value < (double)column->labels.count && value == (double)(int64_t)value;
}

static bool decode_values(const StateGroup *group, size_t count, const Model *model, Frame *frame,
                          Error *error) {
    size_t width = model->values.count, start = frame->values.count;
    ARRAY_RESIZE(frame->values, start + count * width);
    double *values = frame->values.items + start;
    if (!(group->packed >> VALUES_COLUMN & 1))
        memcpy(values, group->columns[VALUES_COLUMN].at, count * width * sizeof *values);
    else if (!unpack_column(group->columns[VALUES_COLUMN], count, width, values, width, error))
        return false;
    for (size_t k = 0; k < width; k++)
        for (size_t i = 0; i < count; i++)
            if (!is_valid_value(values[i * width + k], &model->values.items[k]))
                return FAIL(error, "damaged: a value is not valid");
    return true;
}

static inline bool is_valid_in(const BodyState *state, int column) {
    switch (column) {
    case POSITION_COLUMN:
        return tpk_is_valid_vector(state->pose.position);
    case ORIENTATION_COLUMN:
        return tpk_is_valid_orientation(state->pose.orientation);
    case VELOCITY_COLUMN:
        return tpk_is_valid_vector(state->motion.velocity);
    case SPIN_COLUMN:
        return tpk_is_valid_vector(state->motion.spin);
    case RADIUS_COLUMN:
        return state->radius >= 0 && state->radius < 1e100;
    case TINT_COLUMN:
        return tpk_is_valid_vector(state->tint.keep) && tpk_is_valid_vector(state->tint.add);
    default:
        return state->new_mass >= 0 && state->new_mass <= MAX_MASS;
    }
}

// Fills in all but the packed columns, which are there already.
static bool complete_states(const StateGroup *group, const uint32_t *ids, size_t count,
                            uint32_t value_row, const Model *model, BodyState *states,
                            Error *error) {
    const BodyState plain = TPK_DEFAULT_STATE;
    unsigned given = 0, packed = group->packed;
    for (int k = POSITION_COLUMN; k < COLUMN_COUNT; k++)
        given |= (unsigned)(group->columns[k].at != NULL) << k;
    for (uint32_t i = 0; i < count; i++) {
        BodyState *state = &states[i];
        state->id = ids[i];
        state->value_row = value_row ? value_row + i : 0;
        UNROLLED for (int k = POSITION_COLUMN; k < COLUMN_COUNT; k++) {
            char *to = (char *)state + COLUMNS[k].offset;
            if (!(given >> k & 1)) {
                memcpy(to, (const char *)&plain + COLUMNS[k].offset, COLUMNS[k].size);
                continue;
            }
            if (!(packed >> k & 1))
                memcpy(to, group->columns[k].at + i * COLUMNS[k].size, COLUMNS[k].size);
            if (!is_valid_in(state, k))
                return FAIL(error, "damaged: the state of body %u is not valid", ids[i]);
        }
        if (!(given >> RADIUS_COLUMN & 1))
            state->radius = tpk_default_radius(&model->bodies.items[ids[i]]);
    }
    return true;
}

bool tpk_decode_states(const StateIndex *index, size_t number, const Model *model, Frame *frame,
                       Error *error) {
    const StateGroup *group = &index->groups.items[number];
    size_t count = group_size(index, number), start = frame->states.count;
    size_t end = number + 1 < index->groups.count ? group[1].first_id : model->bodies.count;
    uint32_t value_row =
        index->has_values ? (uint32_t)(frame->values.count / model->values.count) + 1 : 0;
    uint32_t ids[TPK_GROUP_BODIES];
    if (!decode_ids(group, count, end, ids, error) ||
        (index->has_values && !decode_values(group, count, model, frame, error)))
        return false;
    ARRAY_RESIZE(frame->states, start + count);
    BodyState *states = frame->states.items + start;
    for (int k = POSITION_COLUMN; k < COLUMN_COUNT; k++)
        if (group->packed >> k & 1 &&
            !unpack_column(group->columns[k], count, COLUMNS[k].size / sizeof(double),
                           (double *)states + COLUMNS[k].offset / sizeof(double),
                           sizeof *states / sizeof(double), error))
            return false;
    return complete_states(group, ids, count, value_row, model, states, error);
}
