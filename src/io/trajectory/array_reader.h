// The reader of NumPy arrays, as docs/arrays.md describes them. Each record's arrays are given
// meanings, then axes, then columns; its frames then become rows, as a table's lines do.
//
// Errors name no file, except in array_records.c.
#pragma once

#include "io/arrays/npy_array.h"
#include "io/trajectory/row_parser.h"

// clang-format off
typedef enum {
    // These become columns.
    MEANING_COLUMN, // its name decides its role, as in a table
    MEANING_VALUE,  // whatever its name
    MEANING_POSITION, MEANING_VELOCITY, MEANING_SPIN, MEANING_ORIENTATION, MEANING_SIZE,
    MEANING_COLOR, MEANING_TIME, MEANING_STEP,
    // Of a body, and then of a frame.
    MEANING_PRESENT,
    MEANING_CELL, MEANING_CELL_ORIGIN, MEANING_PERIODIC, MEANING_BONDS, MEANING_FACES,
    // These have no axis of frames or bodies.
    MEANING_LENGTH_UNIT, MEANING_TIME_UNIT, MEANING_UP, MEANING_SOURCE_FORMAT,
    MEANING_FILE, MEANING_LABELS, MEANING_IGNORED,
    MEANINGS
} Meaning;
// clang-format on

static inline bool meaning_is_clock(Meaning meaning) {
    return meaning == MEANING_TIME || meaning == MEANING_STEP;
}

typedef struct {
    NpyArray npy;
    char *label; // its name without a prefix such as "value:"
    bool is_new; // it was given since the last frame
    Meaning meaning;
    int rank;       // of its name among those with that meaning; -1 if the user gave the meaning
    bool is_scalar; // its role takes one number
    // The rest is set once it is placed.
    bool is_placed, by_frame, by_body;
    size_t item_axis;     // the axes from this one on are an item's
    uint64_t body_stride; // bytes; 0 unless it is by body
    const uint8_t *at;    // its first item in the current frame
} NamedArray;

typedef struct {
    const NamedArray *array, *labels; // the latter may be NULL
    uint64_t offset;                  // in an item, bytes
    ARRAY(double) known; // its words as stored, by label or by body; infinite until first needed
} ArrayColumn;

typedef struct ArrayReader {
    RowParser *parser;
    ARRAY(NamedArray) arrays; // the latest of each name
    bool needs_plan;          // the names, types or shapes have changed
    // The plan. Where the rows are a table's, each is a frame of one body.
    NamedArray *leader;       // its shape gives the frames and bodies; NULL if there is none
    size_t leader_item_axes;  // 1 if it holds vectors, or else 0
    NamedArray *of[MEANINGS]; // NULL for a meaning that none has
    bool has_frame_axis, has_table_rows;
    uint64_t frames, bodies;
    ARRAY(ArrayColumn) columns; // like the parser's
    Indices empty_slots;        // that no column fills
    // The current frame.
    uint64_t frames_done; // in this file
    Indices present;      // the rows that hold a body, if some array says
    ARRAY(double) numbers;
    Bytes text;
    Hasher hasher;
} ArrayReader;

static inline size_t array_item_size(const NamedArray *array) {
    size_t parts = 1;
    for (size_t axis = array->item_axis; axis < array->npy.shape.rank; axis++)
        parts *= array->npy.shape.lengths[axis];
    return parts;
}

// In bytes, with the parts counted in C order.
static inline uint64_t array_part_offset(const NamedArray *array, size_t part) {
    uint64_t offset = 0;
    for (size_t axis = array->npy.shape.rank; axis-- > array->item_axis;) {
        offset += part % array->npy.shape.lengths[axis] * array->npy.strides[axis];
        part /= array->npy.shape.lengths[axis];
    }
    return offset;
}

// array_names.c. It gives meanings to the arrays that are not placed, and finds the leader.
void arrays_assign_meanings(ArrayReader *reader);
const char *meaning_name(Meaning meaning);
// Whether the user's list of columns has a time or a step.
bool arrays_list_has_clock(const ArrayReader *reader);
// Appends those of the user's assignments that are about columns, not whole arrays.
void arrays_pass_assignments(const ArrayReader *reader, Bytes *assignments);
bool arrays_fail_no_positions(const ArrayReader *reader, Error *error);

// array_shapes.c. It finds the frames and bodies, and places each array.
bool arrays_place(ArrayReader *reader, Error *error);
// Puts the array's name before the error, and the way to do without it after. Returns false.
bool array_explain(const NamedArray *array, Error *error);

// array_columns.c
bool arrays_set_columns(ArrayReader *reader, Error *error);
void arrays_free_columns(ArrayReader *reader);

// array_frames.c. It adds the frames of the arrays that are new.
bool arrays_add_frames(ArrayReader *reader, Error *error);

// array_rows.c. It adds the current frame's rows to the latest block.
bool arrays_add_rows(ArrayReader *reader, Error *error);

// Whether the column's numbers go into the rows as numbers.
bool arrays_column_is_plain(const ArrayReader *reader, size_t index);

// array_replay.c. Call it after the run's first frame. It may make the record the source of all its
// rows, until row_store_end_source.
void arrays_replay_if_possible(const ArrayReader *reader);

// array_extras.c: the run's strings and files, and the current frame's cell, bonds and faces.
bool arrays_read_settings(ArrayReader *reader, Error *error);
bool arrays_read_cell(ArrayReader *reader, Cell *cell, Error *error);
bool arrays_read_connectivity(ArrayReader *reader, bool is_first_frame, Error *error);
