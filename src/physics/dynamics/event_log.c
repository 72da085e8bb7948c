// Collects a tick's bounces and impacts, and sorts them into its frame.
#include "physics/dynamics/event_log.h"

enum { PREFETCH_DISTANCE = 8 };

EventLog event_log_create(size_t bodies) {
    return (EventLog){.counts = memory_new(bodies, sizeof(struct BounceCount)),
                      .body_count = bodies};
}

void event_log_add_bounce(EventLog *events, Bounce bounce) {
    struct BounceCount *counter = &events->counts[bounce.id];
    if (counter->count && counter->time >= bounce.time) {
        events->bounces.items[counter->latest].after = bounce.after;
    } else if (counter->count < MAX_BOUNCES_PER_TICK) {
        *counter =
            (struct BounceCount){counter->count + 1, (uint32_t)events->bounces.count, bounce.time};
        ARRAY_PREFETCH_END(events->bounces);
        ARRAY_PUSH(events->bounces, bounce);
    }
}

void event_log_add_exit(EventLog *events, Bounce bounce) {
    const struct BounceCount *counter = &events->counts[bounce.id];
    event_log_add_bounce(events, bounce);
    Bounce *last = &events->bounces.items[counter->latest];
    bounce.before = counter->time >= bounce.time ? last->before : bounce.before;
    *last = bounce;
}

void event_log_extend(EventLog *events, size_t bodies) {
    events->counts = memory_require(realloc(events->counts, bodies * sizeof *events->counts));
    memset(events->counts + events->body_count, 0,
           (bodies - events->body_count) * sizeof *events->counts);
    events->body_count = bodies;
}

// A counting sort by body, which keeps each body's bounces in time order.
static void flush_bounces(EventLog *events, Frame *frame) {
    ARRAY_RESIZE(frame->bounces, events->bounces.count);
    if (!events->bounces.count)
        return;
    uint32_t start = 0;
    for (size_t id = 0; id < events->body_count; id++) {
        uint32_t count = events->counts[id].count;
        events->counts[id] = (struct BounceCount){0, start};
        start += count;
    }
    const Bounce *bounces = events->bounces.items;
    for (size_t i = 0, count = events->bounces.count; i < count; i++) {
        if (i + 2 * PREFETCH_DISTANCE < count) {
            prefetch(&events->counts[bounces[i + 2 * PREFETCH_DISTANCE].id]);
            const Bounce *later =
                &frame->bounces.items[events->counts[bounces[i + PREFETCH_DISTANCE].id].latest];
            prefetch_range(later, later + 1);
        }
        frame->bounces.items[events->counts[bounces[i].id].latest++] = bounces[i];
    }
    events->bounces.count = 0;
}

static int compare_impacts(const void *first, const void *second) {
    const Impact *a = first, *b = second;
    const double keys[][2] = {{a->time, b->time}, {a->a, b->a}, {a->b, b->b}, {b->speed, a->speed}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void flush_impacts(EventLog *events, Frame *frame) {
    ARRAY_RESIZE(frame->impacts, events->impacts.count);
    bool sorted = true;
    for (size_t i = 0; i < events->impacts.count; i++) {
        const Impact *impact = &events->impacts.items[i];
        frame->impacts.items[i] = *impact;
        sorted = sorted && (i == 0 || compare_impacts(impact - 1, impact) <= 0);
    }
    if (!sorted)
        qsort(frame->impacts.items, frame->impacts.count, sizeof(Impact), compare_impacts);
    events->impacts.count = 0;
}

void event_log_flush(EventLog *events, Frame *frame) {
    flush_bounces(events, frame);
    flush_impacts(events, frame);
}

void event_log_free(EventLog *events) {
    free(events->impacts.items);
    free(events->bounces.items);
    free(events->counts);
    *events = (EventLog){0};
}
