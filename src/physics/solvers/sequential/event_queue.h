// Priority queue of a step's predicted time-of-impact (TOI) events, earliest first.
//
// Most are known when the step begins. Those wait in time buckets, as in a calendar queue, so the
// heap stays small and the caller can prefetch what a bucket needs all at once.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

typedef struct {
    double time;
    uint32_t order; // breaks ties: first in, first out
    uint32_t pair;
    uint16_t version_a, version_b;
} ToiEvent;

typedef ARRAY(ToiEvent) ToiEvents;

// A zeroed EventQueue is empty.
typedef struct {
    ToiEvents initial, bucketed, heap;
    Indices bucket_ends;
    size_t buckets_opened;
    double buckets_per_second;
    uint32_t next_order;
} EventQueue;

typedef struct {
    const ToiEvent *items;
    size_t count;
} EventBucket;

// Before event_queue_begin.
void event_queue_add_initial(EventQueue *queue, const ToiEvents *events);

void event_queue_begin(EventQueue *queue, double step);

// After event_queue_begin.
void event_queue_push(EventQueue *queue, ToiEvent event);

// Opens the next bucket if its time has come. Call it until it returns false before each pop.
bool event_queue_open_bucket(EventQueue *queue, EventBucket *bucket);

// Returns false if none is left.
bool event_queue_pop(EventQueue *queue, ToiEvent *earliest);

void event_queue_free(EventQueue *queue);
