// Event log of one tick: the impacts, and the bounces (velocity discontinuities) that let a movie
// be retimed faithfully.
#pragma once

#include "core/model/frame.h"

enum { MAX_BOUNCES_PER_TICK = 4 }; // for each body

typedef struct {
    ARRAY(Impact) impacts;
    ARRAY(Bounce) bounces;
    struct BounceCount {
        uint32_t count, latest;
        double time; // of the latest
    } * counts;      // by body
    size_t body_count;
} EventLog;

EventLog event_log_create(size_t bodies);

// Each body's bounces must come in time order.
void event_log_add_bounce(EventLog *events, Bounce bounce);

// Where a body breaks. It is always kept, if need be in place of its last bounce.
void event_log_add_exit(EventLog *events, Bounce bounce);

// Makes room for so many bodies in all.
void event_log_extend(EventLog *events, size_t bodies);

// Moves the tick's events to the frame, and empties the log.
void event_log_flush(EventLog *events, Frame *frame);

void event_log_free(EventLog *events);
