// What happened within one tick: the impacts, and the sharp bends in bodies' paths that let a film
// be retimed faithfully.
#pragma once

#include "core/model/frame.h"

enum { MAX_BOUNCES_IN_A_TICK = 4 }; // for each body

typedef struct {
    ARRAY(Impact) impacts;
    ARRAY(Bounce) bounces;
    struct BounceTally {
        uint32_t count, latest;
    } * tallies; // by body
    size_t body_count;
} Record;

Record record_create(size_t bodies);

// Each body's bounces must come in time order.
void record_bounce(Record *record, Bounce bounce);

// Hands the tick's events to the frame, and starts afresh.
void record_drain(Record *record, Frame *frame);

void record_free(Record *record);
