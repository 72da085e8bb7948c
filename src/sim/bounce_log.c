#include "sim/bounce_log.h"

BounceLog bounce_log_create(size_t bodies) {
    return (BounceLog){.tallies = memory_new(bodies, sizeof(struct BounceTally))};
}

void bounce_log_add(BounceLog *log, Bounce bounce) {
    struct BounceTally *tally = &log->tallies[bounce.id];
    if (tally->count && log->bounces.items[tally->latest].time >= bounce.time) {
        log->bounces.items[tally->latest].after = bounce.after;
    } else if (tally->count < MOST_BOUNCES_IN_A_TICK) {
        *tally = (struct BounceTally){tally->count + 1, (uint32_t)log->bounces.count};
        ARRAY_PUSH(log->bounces, bounce);
    }
}

static int compare_bounces(const void *first, const void *second) {
    const Bounce *a = first, *b = second;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    return (a->time > b->time) - (a->time < b->time);
}

void bounce_log_drain(BounceLog *log, Frame *frame) {
    ARRAY_RESIZE(frame->bounces, log->bounces.count);
    for (size_t i = 0; i < log->bounces.count; i++) {
        frame->bounces.items[i] = log->bounces.items[i];
        log->tallies[log->bounces.items[i].id].count = 0;
    }
    log->bounces.count = 0;
    qsort(frame->bounces.items, frame->bounces.count, sizeof(Bounce), compare_bounces);
}

void bounce_log_free(BounceLog *log) {
    free(log->bounces.items);
    free(log->tallies);
    *log = (BounceLog){0};
}
