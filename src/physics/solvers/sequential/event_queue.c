// A binary heap, fed from time buckets.
#include "physics/solvers/sequential/event_queue.h"

#include "core/math/scalar.h"

enum { EVENTS_PER_BUCKET = 16 };

static bool is_earlier(const ToiEvent *a, const ToiEvent *b) {
    return a->time < b->time || (a->time == b->time && a->order < b->order);
}

static void heap_push(ToiEvents *heap, ToiEvent event) {
    size_t hole = heap->count;
    ARRAY_PUSH(*heap, event);
    for (; hole > 0 && is_earlier(&event, &heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = event;
}

static size_t bucket_of(const EventQueue *queue, double time) {
    return (size_t)scalar_min(time * queue->buckets_per_second,
                              (double)queue->bucket_ends.count - 1);
}

void event_queue_add_initial(EventQueue *queue, const ToiEvents *events) {
    for (size_t i = 0; i < events->count; i++) {
        ToiEvent event = events->items[i];
        event.order = (uint32_t)queue->initial.count;
        ARRAY_PUSH(queue->initial, event);
    }
}

// A counting sort.
void event_queue_begin(EventQueue *queue, double step) {
    const ToiEvent *initial = queue->initial.items;
    size_t count = queue->initial.count, buckets = 1 + count / EVENTS_PER_BUCKET;
    queue->next_order = (uint32_t)count;
    queue->initial.count = queue->bucket_ends.count = queue->buckets_opened = 0;
    queue->buckets_per_second = (double)buckets / step;
    ARRAY_EXTEND(queue->bucket_ends, buckets);
    ARRAY_RESIZE(queue->bucketed, count);
    uint32_t *next = queue->bucket_ends.items, position = 0;
    for (size_t i = 0; i < count; i++)
        next[bucket_of(queue, initial[i].time)]++;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        position += next[bucket];
        next[bucket] = position - next[bucket];
    }
    for (size_t i = 0; i < count; i++)
        queue->bucketed.items[next[bucket_of(queue, initial[i].time)]++] = initial[i];
}

void event_queue_push(EventQueue *queue, ToiEvent event) {
    event.order = queue->next_order++;
    heap_push(&queue->heap, event);
}

bool event_queue_open_bucket(EventQueue *queue, EventBucket *bucket) {
    size_t next = queue->buckets_opened;
    if (next == queue->bucket_ends.count ||
        (queue->heap.count && bucket_of(queue, queue->heap.items->time) < next))
        return false;
    uint32_t first = next ? queue->bucket_ends.items[next - 1] : 0;
    *bucket = (EventBucket){queue->bucketed.items + first, queue->bucket_ends.items[next] - first};
    for (size_t i = 0; i < bucket->count; i++)
        heap_push(&queue->heap, bucket->items[i]);
    queue->buckets_opened++;
    return true;
}

bool event_queue_pop(EventQueue *queue, ToiEvent *earliest) {
    if (!queue->heap.count)
        return false;
    ToiEvent *heap = queue->heap.items;
    size_t count = --queue->heap.count, hole = 0;
    ToiEvent last = heap[count];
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

void event_queue_free(EventQueue *queue) {
    free(queue->initial.items);
    free(queue->bucketed.items);
    free(queue->heap.items);
    free(queue->bucket_ends.items);
}
