// A moment as the user types it, such as 1.5s, frame:20, 50% or first-impact+0.2.
#pragma once

#include "tools/figure/activity.h"

typedef enum { BY_TIME, BY_FRAME, BY_SHARE, BY_BEAT } Basis;

typedef struct {
    Basis basis;
    Beat beat;
    double number; // seconds, a frame, a percentage, or seconds after the beat
} Wish;

bool wish_parse(const char *text, Wish *wish);
