// A binary heap beside a sorted run.
#include "physics/engine/event_queue.h"

#include "core/math/scalar.h"

enum { MAX_INSERTION_STEPS = 16 };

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

static size_t bucket_of(double delay, double rate, size_t last) {
    double bucket = delay * rate;
    return bucket > 0 ? (size_t)scalar_min(bucket, (double)last) : 0;
}

// A counting sort with a bucket for each event, and then an insertion sort. Times that crowd into
// one bucket would make that quadratic, so an event with far to go is left to the heap.
void event_queue_sort(EventQueue *queue, double from, double to) {
    const Event *unsorted = queue->unsorted.items;
    size_t count = queue->unsorted.count;
    double rate = (double)count / (to - from);
    queue->unsorted.count = queue->buckets.count = queue->sorted.count = queue->next = 0;
    ARRAY_EXTEND(queue->buckets, count + 2);
    ARRAY_RESERVE(queue->sorted, count);
    uint32_t *starts = queue->buckets.items;
    Event *sorted = queue->sorted.items;
    for (size_t i = 0; i < count; i++)
        starts[bucket_of(unsorted[i].time - from, rate, count) + 1]++;
    for (size_t bucket = 0; bucket < count; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (size_t i = 0; i < count; i++)
        sorted[starts[bucket_of(unsorted[i].time - from, rate, count)]++] = unsorted[i];
    for (size_t i = 0; i < count; i++) {
        Event event = sorted[i];
        size_t hole = queue->sorted.count;
        if (hole >= MAX_INSERTION_STEPS &&
            is_earlier(&event, &sorted[hole - MAX_INSERTION_STEPS])) {
            heap_push(&queue->heap, event);
            continue;
        }
        for (; hole > 0 && is_earlier(&event, &sorted[hole - 1]); hole--)
            sorted[hole] = sorted[hole - 1];
        sorted[hole] = event;
        queue->sorted.count++;
    }
}

// NULL if there is none.
static const Event *earliest_event(const EventQueue *queue) {
    const Event *next = event_queue_peek(queue, 0);
    return queue->heap.count && (!next || is_earlier(queue->heap.items, next)) ? queue->heap.items
                                                                               : next;
}

double event_queue_next_time(const EventQueue *queue, double limit) {
    const Event *event = earliest_event(queue);
    return event ? scalar_min(event->time, limit) : limit;
}

bool event_queue_pop(EventQueue *queue, double time, Event *earliest) {
    const Event *first = earliest_event(queue);
    if (!first || first->time > time)
        return false;
    *earliest = *first;
    if (first != queue->heap.items) {
        queue->next++;
        return true;
    }
    Event *heap = queue->heap.items;
    size_t count = --queue->heap.count, hole = 0;
    Event last = heap[count];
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
    queue->heap.count = queue->sorted.count = queue->next = queue->next_order = 0;
}

void event_queue_free(EventQueue *queue) {
    free(queue->unsorted.items);
    free(queue->sorted.items);
    free(queue->heap.items);
    free(queue->buckets.items);
}
