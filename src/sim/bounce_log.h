// The sharp bends in bodies' paths during one tick, which let a film be retimed faithfully.
#pragma once

#include "model/frame.h"

enum { MOST_BOUNCES_IN_A_TICK = 4 }; // for each body

typedef struct {
    ARRAY(Bounce) bounces;
    struct BounceTally {
        uint32_t count, latest;
    } * tallies; // by body
} BounceLog;

BounceLog bounce_log_create(size_t bodies);

// Each body's bounces must come in time order.
void bounce_log_add(BounceLog *log, Bounce bounce);

// Hands the tick's bounces to the frame, and starts afresh.
void bounce_log_drain(BounceLog *log, Frame *frame);

void bounce_log_free(BounceLog *log);
