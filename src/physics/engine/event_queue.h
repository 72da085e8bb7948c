// Priority queue of events, earliest first: times of impact, and the ends of islands' steps.
//
// In a gas most are predicted all at once. Those are sorted, so the heap stays small and the caller
// can prefetch what the next ones need.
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

// A zeroed EventQueue is empty.
typedef struct {
    Events heap, unsorted, sorted;
    Indices buckets;
    size_t next; // in `sorted`
    uint32_t next_order;
} EventQueue;

void event_queue_push(EventQueue *queue, Event event);

// To add many events, mostly between two times: add them, and then sort them. No event of an
// earlier sort may be left.
void event_queue_add(EventQueue *queue, const Events *events);
void event_queue_sort(EventQueue *queue, double from, double to);

// The sorted event that comes so many after the next, or NULL.
static inline const Event *event_queue_peek(const EventQueue *queue, size_t ahead) {
    return queue->next + ahead < queue->sorted.count ? &queue->sorted.items[queue->next + ahead]
                                                     : NULL;
}

// The earliest event's time, or `limit` if that is sooner.
double event_queue_next_time(const EventQueue *queue, double limit);

// Takes the earliest event, unless it is later than `time`.
bool event_queue_pop(EventQueue *queue, double time, Event *earliest);

void event_queue_clear(EventQueue *queue);
void event_queue_free(EventQueue *queue);
