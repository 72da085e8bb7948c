// Tells which of each array's axes count frames and bodies, and which are an item's.
#include "core/model/input_limits.h"
#include "io/trajectory/array_reader.h"

#include <inttypes.h>

#define ANY UINT64_MAX
#define END                                                                                        \
    { SIZE_MAX }

// The shapes that an item may have, in the order that they are tried.
static const NpyShape SCALAR[] = {{0}, {1, {1}}, END}, VECTOR[] = {{1, {3}}, {1, {2}}, END},
                      TRIPLE[] = {{1, {3}}, END}, ROTATION[] = {{1, {4}}, {2, {3, 3}}, END},
                      COLOR[] = {{1, {3}}, {1, {4}}, END},
                      CELL[] = {{2, {3, 3}}, {1, {3}}, {2, {2, 2}}, {1, {2}}, {0}, END},
                      FLAGS[] = {{1, {3}}, {1, {2}}, {0}, END},
                      PAIRS[] = {{2, {ANY, 2}}, {1, {0}}, END},
                      FACES[] = {{2, {ANY, 3}}, {2, {ANY, 4}}, {1, {0}}, END};

static const struct {
    const NpyShape *items;
    const char *end; // of its shape, for messages
} ITEMS[MEANINGS] = {
    [MEANING_POSITION] = {VECTOR, "3"},      [MEANING_VELOCITY] = {VECTOR, "3"},
    [MEANING_SPIN] = {TRIPLE, "3"},          [MEANING_SIZE] = {TRIPLE, "3"},
    [MEANING_ORIENTATION] = {ROTATION, "4"}, [MEANING_COLOR] = {COLOR, "3"},
    [MEANING_TIME] = {SCALAR, ""},           [MEANING_STEP] = {SCALAR, ""},
    [MEANING_PRESENT] = {SCALAR, ""},        [MEANING_CELL] = {CELL, "3, 3"},
    [MEANING_CELL_ORIGIN] = {VECTOR, "3"},   [MEANING_PERIODIC] = {FLAGS, "3"},
    [MEANING_BONDS] = {PAIRS, "bonds, 2"},   [MEANING_FACES] = {FACES, "faces, 3"},
};

// The axes in front of the item.
typedef enum { FRAMES_AND_BODIES, BODIES, FRAMES, NEITHER, LEADS } Lead;

static size_t lead_axes(Lead lead) { return lead == FRAMES_AND_BODIES ? 2 : lead != NEITHER; }

static bool lead_fits(const ArrayReader *reader, const NamedArray *array, Lead lead) {
    const uint64_t *lengths = array->npy.shape.lengths;
    bool may_be_by_body = !reader->has_table_rows && array->meaning < MEANING_CELL;
    if (array->npy.shape.rank < lead_axes(lead))
        return false;
    switch (lead) {
    case FRAMES_AND_BODIES:
        return may_be_by_body && reader->has_frame_axis &&
               (lengths[0] == reader->frames || lengths[0] == 1) &&
               (lengths[1] == reader->bodies || lengths[1] == 1);
    case BODIES:
        return may_be_by_body && lengths[0] == reader->bodies &&
               !(reader->has_frame_axis && meaning_is_clock(array->meaning));
    case FRAMES:
        return reader->has_frame_axis && lengths[0] == reader->frames;
    default:
        return true;
    }
}

static bool item_fits(const NpyShape *shape, size_t first, const NpyShape *item) {
    bool fits = shape->rank - first == item->rank;
    for (size_t axis = 0; fits && axis < item->rank; axis++)
        fits = item->lengths[axis] == ANY || item->lengths[axis] == shape->lengths[first + axis];
    return fits;
}

static bool set_lead(NamedArray *array, Lead lead) {
    const uint64_t *lengths = array->npy.shape.lengths;
    array->item_axis = lead_axes(lead);
    array->by_frame = (lead == FRAMES_AND_BODIES || lead == FRAMES) && lengths[0] != 1;
    array->by_body = lead == BODIES || (lead == FRAMES_AND_BODIES && lengths[1] != 1);
    array->body_stride = array->by_body ? array->npy.strides[array->item_axis - 1] : 0;
    return true;
}

static bool place_known(const ArrayReader *reader, NamedArray *array, const NpyShape *items) {
    for (const NpyShape *item = items; item->rank != SIZE_MAX; item++)
        for (Lead lead = 0; lead < LEADS; lead++)
            if (lead_fits(reader, array, lead) &&
                item_fits(&array->npy.shape, lead_axes(lead), item))
                return set_lead(array, lead);
    return false;
}

// An item that all bodies share is at most a quaternion or a tensor. A longer one is more likely
// meant for the bodies, and of the wrong length.
static bool place_unknown(const ArrayReader *reader, NamedArray *array) {
    for (Lead lead = 0; lead < LEADS; lead++) {
        if (!lead_fits(reader, array, lead))
            continue;
        set_lead(array, lead);
        bool has_bodies = array->by_body || reader->has_table_rows || array == reader->leader;
        if (array_item_size(array) <= (has_bodies ? MAX_COLUMNS : 4) ||
            item_fits(&array->npy.shape, array->item_axis, &(NpyShape){2, {3, 3}}))
            return true;
    }
    return false;
}

bool array_explain(const NamedArray *array, Error *error) {
    Error cause = *error;
    error_set(error, "the array \"%.200s\": %.1200s", array->label, cause.message);
    cause = *error;
    return array->meaning != MEANING_POSITION &&
           FAIL(error, "%.1500s. To do without it, add --columns 'ignore=%.200s'", cause.message,
                array->label);
}

static void append_shape(Bytes *text, size_t count, uint64_t first, uint64_t second,
                         const char *item, const char *reason) {
    text_append(text, "%s(", text->count ? ", or " : "");
    for (size_t axis = 0; axis < count; axis++)
        text_append(text, "%s%" PRIu64, axis ? ", " : "", axis ? second : first);
    text_append(text, "%s%s%s) %s", count && *item ? ", " : "", item,
                count + (*item != 0) == 1 && !strchr(item, ',') ? "," : "", reason);
}

static bool fail_shape(const ArrayReader *reader, const NamedArray *array, Error *error) {
    const char *item = ITEMS[array->meaning].end ? ITEMS[array->meaning].end : "";
    bool by_body = array->meaning < MEANING_CELL && !meaning_is_clock(array->meaning) &&
                   !reader->has_table_rows;
    Bytes shapes = {0};
    if (by_body && reader->has_frame_axis)
        append_shape(&shapes, 2, reader->frames, reader->bodies, item, "for each frame and body");
    if (by_body)
        append_shape(&shapes, 1, reader->bodies, 0, item, "for each body");
    if (reader->has_frame_axis)
        append_shape(&shapes, 1, reader->frames, 0, item,
                     reader->has_table_rows ? "for each row" : "for each frame");
    append_shape(&shapes, 0, 0, 0, item, "for all");
    error_set(error, "its shape is %s, but beside %.60s of shape %s it must be %s",
              npy_shape_text(&array->npy.shape).text, reader->leader->label,
              npy_shape_text(&reader->leader->npy.shape).text, (char *)shapes.items);
    free(shapes.items);
    return false;
}

// Such as an Ising model's `spin`, or a temperature `T` for each body.
static void demote(ArrayReader *reader, NamedArray *array) {
    if (reader->of[array->meaning] == array)
        reader->of[array->meaning] = NULL;
    array->meaning = MEANING_VALUE;
}

// A name such as `t`, `steps` or `frame` is a clock's only if it has a clock's shape.
static bool place_clock(ArrayReader *reader, NamedArray *array) {
    bool fits = place_known(reader, array, SCALAR);
    if (array->rank > 0 && strcmp(array->label, "T") == 0 &&
        lead_fits(reader, &(NamedArray){array->npy}, BODIES))
        fits = false;
    if (array->rank <= 0 || (fits && !array->by_body && (array->by_frame || reader->frames == 1)))
        return fits;
    // Times of the wrong length must not pass for a vector.
    if (array->npy.shape.rank == 1 && array->npy.shape.lengths[0] != reader->bodies && !fits)
        return false;
    demote(reader, array);
    return place_unknown(reader, array);
}

static bool place(ArrayReader *reader, NamedArray *array) {
    Meaning meaning = array->meaning;
    if (array == reader->leader) {
        size_t axes = array->npy.shape.rank - reader->leader_item_axes;
        return set_lead(array, axes == 2                ? FRAMES_AND_BODIES
                               : !axes                  ? NEITHER
                               : reader->has_table_rows ? FRAMES
                                                        : BODIES);
    }
    if (meaning >= MEANING_LENGTH_UNIT)
        return set_lead(array, NEITHER);
    if (meaning_is_clock(meaning))
        return place_clock(reader, array);
    if (array->is_scalar || (meaning == MEANING_COLOR && npy_is_string(array->npy.type)))
        return place_known(reader, array, SCALAR);
    if (!ITEMS[meaning].items)
        return place_unknown(reader, array);
    if (place_known(reader, array, ITEMS[meaning].items))
        return true;
    // The other names are used for single numbers too.
    if (meaning == MEANING_VELOCITY || meaning >= MEANING_PRESENT ||
        (meaning == MEANING_ORIENTATION && array->rank <= 0) || !place_known(reader, array, SCALAR))
        return false;
    demote(reader, array);
    return true;
}

// One body's path, or a table of several.
static bool has_clock_for_each_row(const ArrayReader *reader, uint64_t rows) {
    for (size_t i = 0; rows > 1 && i < reader->arrays.count; i++) {
        const NamedArray *array = &reader->arrays.items[i];
        if (meaning_is_clock(array->meaning) && array->npy.shape.rank == 1 &&
            array->npy.shape.lengths[0] == rows &&
            (array->rank < 0 || strcmp(array->label, "T") != 0))
            return true;
    }
    return arrays_list_has_clock(reader);
}

static bool check_leader(const ArrayReader *reader, Error *error) {
    const NamedArray *leader = reader->leader;
    const NpyShape *shape = &leader->npy.shape;
    size_t axes = shape->rank - reader->leader_item_axes;
    uint64_t parts = shape->rank ? shape->lengths[shape->rank - 1] : 0;
    bool is_sound = leader->meaning != MEANING_POSITION || parts == 2 || parts == 3;
    if (!npy_type_check(leader->npy.type, error))
        return false;
    if (npy_is_string(leader->npy.type))
        return FAIL(error, "it holds strings, but positions are numbers");
    if (axes > 2 || !is_sound)
        return FAIL(
            error, "its shape is %s, but must be %s%s", npy_shape_text(shape).text,
            reader->leader_item_axes ? "(frames, bodies, 3), or (bodies, 3) for one frame"
                                     : "(frames, bodies), or (bodies,) for one frame",
            axes == 2 && shape->lengths[1] == 3                 ? "; try .transpose(0, 2, 1)"
            : axes == 1 && shape->lengths[0] == 3 && parts > 20 ? "; try .T"
            : axes && axes <= 2 && parts > 3 && parts <= 20 && reader->arrays.count == 1
                ? ". If its last axis holds more, name it all, as with --columns x,y,z,radius"
                : "");
    return !reader->leader_item_axes || parts <= MAX_COLUMNS ||
           FAIL(error, "more than the limit of %d columns", MAX_COLUMNS);
}

static bool count_frames_and_bodies(ArrayReader *reader, Error *error) {
    const NamedArray *leader = reader->leader;
    const uint64_t *lengths = leader->npy.shape.lengths;
    if (!leader->is_new) {
        reader->frames = 1;
        reader->has_frame_axis = reader->has_table_rows = false;
        return true;
    }
    if (!check_leader(reader, error))
        return FAIL_PREFIXED(error, "the array \"%.200s\": ", leader->label);
    size_t axes = leader->npy.shape.rank - reader->leader_item_axes;
    reader->has_table_rows = axes == 1 && has_clock_for_each_row(reader, lengths[0]);
    reader->has_frame_axis = axes == 2 || reader->has_table_rows;
    reader->frames = reader->has_frame_axis ? lengths[0] : 1;
    reader->bodies = axes && !reader->has_table_rows ? lengths[axes - 1] : 1;
    if (reader->frames > 1 && !reader->bodies)
        return FAIL(error, "the array \"%.200s\" is empty: it has no bodies", leader->label);
    if (reader->frames > MAX_FRAMES && !reader->has_table_rows)
        return FAIL(error, "more than the limit of %d frames", MAX_FRAMES);
    return reader->bodies <= MAX_RUN_BODIES ||
           FAIL(error, "more than the limit of %d bodies", MAX_RUN_BODIES);
}

static bool check_type(const NamedArray *array, Error *error) {
    Meaning meaning = array->meaning;
    bool needs_numbers = (meaning >= MEANING_POSITION && meaning <= MEANING_FACES) &&
                         !(meaning == MEANING_COLOR && array->item_axis == array->npy.shape.rank);
    if (meaning == MEANING_LABELS && array->npy.shape.lengths[0] > MAX_RUN_BODIES)
        return FAIL(error, "more than the limit of %d labels", MAX_RUN_BODIES);
    return !needs_numbers || !npy_is_string(array->npy.type) ||
           FAIL(error, "it holds strings, but must hold numbers");
}

static bool check_still_fits(const ArrayReader *reader, const NamedArray *array, Error *error) {
    uint64_t bodies = array->by_body ? array->npy.shape.lengths[array->item_axis - 1] : 0;
    return !array->by_body || bodies == reader->bodies ||
           FAIL(error,
                "it was last given for %" PRIu64 " bodies, but frame %" PRIu64 " has %" PRIu64
                "; give it again",
                bodies, reader->frames_done, reader->bodies);
}

bool arrays_place(ArrayReader *reader, Error *error) {
    if (!count_frames_and_bodies(reader, error))
        return false;
    for (size_t i = 0; i < reader->arrays.count; i++) {
        NamedArray *array = &reader->arrays.items[i];
        bool ok =
            array->is_placed
                ? check_still_fits(reader, array, error)
                : (array->meaning == MEANING_IGNORED || npy_type_check(array->npy.type, error)) &&
                      (place(reader, array) || fail_shape(reader, array, error)) &&
                      check_type(array, error);
        if (!ok)
            return array_explain(array, error);
        array->is_placed = true;
    }
    return true;
}
