// Priority queue of events, earliest first: times of impact, and the ends of islands' steps.
//
// In a gas most are predicted all at once. Those wait in time buckets, as in a calendar queue, so
// the heap stays small and the caller can prefetch what a bucket needs.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

// In place of `b`: the event ends the step of the island that holds `a`.
#define STEP_END UINT32_MAX

typedef struct {
    double time;
    uint32_t order; // breaks ties: ends of steps, and then first in, first out
    uint32_t a, b;  // bodies
    uint16_t version_a, version_b;
} Event;

typedef ARRAY(Event) Events;

typedef void EventPrefetch(const void *context, const Event *events, size_t count);

// A zeroed EventQueue is empty.
typedef struct {
    Events heap, unsorted, bucketed;
    Indices bucket_ends;
    size_t buckets_opened;
    double start, buckets_per_second;
    uint32_t next_order;
    EventPrefetch *prefetch; // called as each bucket opens; may be NULL
    const void *context;
} EventQueue;

void event_queue_push(EventQueue *queue, Event event);

// To add many events, mostly between two times: add them, and then sort them. No bucket of an
// earlier sort may be left unopened.
void event_queue_add(EventQueue *queue, const Events *events);
void event_queue_sort(EventQueue *queue, double from, double to);

static inline bool event_queue_has_buckets(const EventQueue *queue) {
    return queue->buckets_opened < queue->bucket_ends.count;
}

// The earliest event's time, or `limit` if that is sooner.
double event_queue_next_time(EventQueue *queue, double limit);

// Takes the earliest event, unless it is later than `time`.
bool event_queue_pop(EventQueue *queue, double time, Event *earliest);

void event_queue_clear(EventQueue *queue);
void event_queue_free(EventQueue *queue);
