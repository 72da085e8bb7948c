#include "run/modifiers/filter.h"

#include "core/model/bond.h"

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

void frame_keep_bodies(Frame *frame, const uint8_t *keeps, Bytes *scratch) {
    KEEP_IF(frame->states, keeps[i]);
    if (!frame->bonds.count && !frame->bounces.count && !frame->impacts.count)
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
}
