// The bodies' states in a keyframe, as groups that can each be decoded alone.
#pragma once

#include "core/base/error.h"
#include "io/tpk/byte_cursor.h"
#include "io/tpk/format.h"

// Those of COLUMNS, and then the model's value columns as one.
enum {
    ID_COLUMN,
    POSITION_COLUMN,
    ORIENTATION_COLUMN,
    VELOCITY_COLUMN,
    SPIN_COLUMN,
    RADIUS_COLUMN,
    TINT_COLUMN,
    MASS_COLUMN,
    VALUES_COLUMN
};

static inline size_t column_bytes(int k, const Model *model) {
    return k == VALUES_COLUMN ? model->values.count * sizeof(double) : COLUMNS[k].size;
}

// Where a group's columns lie in a payload. One that is left out is zeroed.
typedef struct {
    uint32_t first_id; // no id is lower, and those of the group before are
    unsigned packed;   // bit k is set if column k is
    ByteCursor columns[COLUMN_COUNT + 1];
} StateGroup;

// It borrows the payload. The caller frees `groups.items`.
typedef struct {
    size_t count; // of states; every group but the last has TPK_GROUP_BODIES
    bool has_values;
    ARRAY(StateGroup) groups;
} StateIndex;

// Appends the blocks for `count` of a frame's states, at most a group's: plain columns, or one
// GRUP.
void tpk_encode_states(const Frame *frame, size_t first, size_t count, const Model *model,
                       bool packs, Bytes *payload);

// Indexing: clear the index and set its count, offer it each block that holds states, and finish.
// `plain` starts zeroed.
bool tpk_block_holds_states(uint32_t tag);
bool tpk_index_states(StateIndex *index, StateGroup *plain, BlockHeader block,
                      const uint8_t *content, const Model *model, Error *error);
bool tpk_index_finish(StateIndex *index, const StateGroup *plain, const Model *model, Error *error);

// Appends a group's states and values to the frame. Several threads may share the index.
bool tpk_decode_states(const StateIndex *index, size_t group, const Model *model, Frame *frame,
                       Error *error);
