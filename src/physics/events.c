#include "physics/events.h"

Record record_create(size_t bodies) {
    return (Record){.tallies = memory_new(bodies, sizeof(struct BounceTally)),
                    .body_count = bodies};
}

void record_bounce(Record *record, Bounce bounce) {
    struct BounceTally *tally = &record->tallies[bounce.id];
    if (tally->count && record->bounces.items[tally->latest].time >= bounce.time) {
        record->bounces.items[tally->latest].after = bounce.after;
    } else if (tally->count < MAX_BOUNCES_IN_A_TICK) {
        *tally = (struct BounceTally){tally->count + 1, (uint32_t)record->bounces.count};
        ARRAY_PUSH(record->bounces, bounce);
    }
}

// A counting sort by body, which keeps each body's bounces in time order.
static void drain_bounces(Record *record, Frame *frame) {
    ARRAY_RESIZE(frame->bounces, record->bounces.count);
    if (!record->bounces.count)
        return;
    uint32_t start = 0;
    for (size_t id = 0; id < record->body_count; id++) {
        uint32_t count = record->tallies[id].count;
        record->tallies[id] = (struct BounceTally){0, start};
        start += count;
    }
    for (size_t i = 0; i < record->bounces.count; i++) {
        const Bounce *bounce = &record->bounces.items[i];
        frame->bounces.items[record->tallies[bounce->id].latest++] = *bounce;
    }
    record->bounces.count = 0;
}

static int compare_impacts(const void *first, const void *second) {
    const Impact *a = first, *b = second;
    const double keys[][2] = {{a->time, b->time}, {a->a, b->a}, {a->b, b->b}, {b->speed, a->speed}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void drain_impacts(Record *record, Frame *frame) {
    ARRAY_RESIZE(frame->impacts, record->impacts.count);
    bool sorted = true;
    for (size_t i = 0; i < record->impacts.count; i++) {
        const Impact *impact = &record->impacts.items[i];
        frame->impacts.items[i] = *impact;
        sorted = sorted && (i == 0 || compare_impacts(impact - 1, impact) <= 0);
    }
    if (!sorted)
        qsort(frame->impacts.items, frame->impacts.count, sizeof(Impact), compare_impacts);
    record->impacts.count = 0;
}

void record_drain(Record *record, Frame *frame) {
    drain_bounces(record, frame);
    drain_impacts(record, frame);
}

void record_free(Record *record) {
    free(record->impacts.items);
    free(record->bounces.items);
    free(record->tallies);
    *record = (Record){0};
}
