#include "run/modifiers/filter.h"

#include "core/model/bond.h"
#include "core/model/surface_face.h"

static bool is_kept(const Bytes *by_id, uint32_t id) {
    return id < by_id->count && by_id->items[id];
}

#define KEEP_IF(array, condition)                                                                  \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        for (size_t i = 0; i < (array).count; i++)                                                 \
            if (condition)                                                                         \
                (array).items[kept++] = (array).items[i];                                          \
        (array).count = kept;                                                                      \
    } while (0)

void frame_keep_faces(Frame *frame, const uint8_t *keeps, Bytes *scratch) {
    uint32_t highest = 0;
    for (size_t i = 0; i < frame->faces.count; i++)
        for (int k = 0; k < 3; k++)
            highest = frame->faces.items[i].at[k] > highest ? frame->faces.items[i].at[k] : highest;
    scratch->count = 0;
    ARRAY_EXTEND(*scratch, highest + (size_t)1);
    uint8_t *is_left_over = scratch->items;
    frame_mark_vertices(frame, is_left_over, true);
    KEEP_IF(frame->faces, keeps[i]);
    frame_mark_vertices(frame, is_left_over, false);
    for (size_t i = 0; i < 2 * frame->bonds.count; i++) {
        uint32_t id = i % 2 ? frame->bonds.items[i / 2].a : frame->bonds.items[i / 2].b;
        if (id <= highest)
            is_left_over[id] = false;
    }
    const BodyState *states = frame->states.items;
    KEEP_IF(frame->states, states[i].id > highest || !is_left_over[states[i].id]);
}

// `by_id` marks the bodies that are left, and is then overwritten.
static void keep_whole_faces(Frame *frame, Bytes *by_id) {
    uint8_t *keeps = memory_new(frame->faces.count, 1);
    for (size_t i = 0; i < frame->faces.count; i++) {
        const uint32_t *at = frame->faces.items[i].at;
        keeps[i] = is_kept(by_id, at[0]) && is_kept(by_id, at[1]) && is_kept(by_id, at[2]);
    }
    frame_keep_faces(frame, keeps, by_id);
    free(keeps);
}

void frame_keep_bodies(Frame *frame, const uint8_t *keeps, Bytes *scratch) {
    KEEP_IF(frame->states, keeps[i]);
    if (!frame->bonds.count && !frame->faces.count && !frame->bounces.count &&
        !frame->impacts.count)
        return;
    const BodyState *states = frame->states.items;
    size_t ids = frame->states.count ? states[frame->states.count - 1].id + (size_t)1 : 0;
    scratch->count = 0;
    ARRAY_EXTEND(*scratch, ids);
    for (size_t i = 0; i < frame->states.count; i++)
        scratch->items[states[i].id] = true;
    const Bond *bonds = frame->bonds.items;
    KEEP_IF(frame->bonds, is_kept(scratch, bonds[i].a) &&
                              (bonds[i].b == BOND_NO_BODY || is_kept(scratch, bonds[i].b)));
    KEEP_IF(frame->bounces, is_kept(scratch, frame->bounces.items[i].id));
    const Impact *impacts = frame->impacts.items;
    KEEP_IF(frame->impacts, is_kept(scratch, impacts[i].a) || is_kept(scratch, impacts[i].b));
    if (frame->faces.count)
        keep_whole_faces(frame, scratch);
}
