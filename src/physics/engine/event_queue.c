// A binary heap, fed from time buckets.
#include "physics/engine/event_queue.h"

#include "core/math/scalar.h"

#include <math.h>

enum { EVENTS_PER_BUCKET = 16 };

static bool is_earlier(const Event *a, const Event *b) {
    return a->time < b->time || (a->time == b->time && a->order < b->order);
}

static void heap_push(Events *heap, Event event) {
    size_t hole = heap->count;
    ARRAY_PUSH(*heap, event);
    for (; hole > 0 && is_earlier(&event, &heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = event;
}

static size_t bucket_of(const EventQueue *queue, double time) {
    return (size_t)scalar_min((time - queue->start) * queue->buckets_per_second,
                              (double)queue->bucket_ends.count - 1);
}

void event_queue_push(EventQueue *queue, Event event) {
    event.order = event.b == STEP_END ? 0 : ++queue->next_order;
    heap_push(&queue->heap, event);
}

void event_queue_add(EventQueue *queue, const Events *events) {
    for (size_t i = 0; i < events->count; i++) {
        Event event = events->items[i];
        event.order = ++queue->next_order;
        ARRAY_PUSH(queue->unsorted, event);
    }
}

// A counting sort.
void event_queue_sort(EventQueue *queue, double from, double to) {
    const Event *unsorted = queue->unsorted.items;
    size_t count = queue->unsorted.count, buckets = 1 + count / EVENTS_PER_BUCKET;
    queue->unsorted.count = queue->bucket_ends.count = queue->buckets_opened = 0;
    queue->start = from;
    queue->buckets_per_second = (double)buckets / (to - from);
    ARRAY_EXTEND(queue->bucket_ends, buckets);
    ARRAY_RESIZE(queue->bucketed, count);
    uint32_t *next = queue->bucket_ends.items, position = 0;
    for (size_t i = 0; i < count; i++)
        next[bucket_of(queue, unsorted[i].time)]++;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        position += next[bucket];
        next[bucket] = position - next[bucket];
    }
    for (size_t i = 0; i < count; i++)
        queue->bucketed.items[next[bucket_of(queue, unsorted[i].time)]++] = unsorted[i];
}

// Until the heap's first event is the earliest of all.
static void open_buckets(EventQueue *queue) {
    for (size_t next = queue->buckets_opened; next < queue->bucket_ends.count;
         next = ++queue->buckets_opened) {
        if (queue->heap.count && bucket_of(queue, queue->heap.items->time) < next)
            return;
        uint32_t first = next ? queue->bucket_ends.items[next - 1] : 0;
        uint32_t end = queue->bucket_ends.items[next];
        if (queue->prefetch)
            queue->prefetch(queue->context, queue->bucketed.items + first, end - first);
        for (uint32_t i = first; i < end; i++)
            heap_push(&queue->heap, queue->bucketed.items[i]);
    }
}

double event_queue_next_time(EventQueue *queue, double limit) {
    open_buckets(queue);
    return queue->heap.count ? scalar_min(queue->heap.items->time, limit) : limit;
}

bool event_queue_pop(EventQueue *queue, double time, Event *earliest) {
    if (event_queue_next_time(queue, INFINITY) > time)
        return false;
    Event *heap = queue->heap.items;
    size_t count = --queue->heap.count, hole = 0;
    Event last = heap[count];
    *earliest = heap[0];
    for (size_t child = 1; child < count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &last))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return true;
}

void event_queue_clear(EventQueue *queue) {
    queue->heap.count = queue->bucket_ends.count = queue->buckets_opened = queue->next_order = 0;
}

void event_queue_free(EventQueue *queue) {
    free(queue->unsorted.items);
    free(queue->bucketed.items);
    free(queue->heap.items);
    free(queue->bucket_ends.items);
}
