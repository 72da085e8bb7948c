// Choosing among many things by weight, with one look-up: each holds a share of equal lots.
//
// The lots keep the things' order, so evenly spread random numbers give evenly spread choices. A
// thing too light for a lot is never chosen, and its chance says so.
#pragma once

#include "core/base/memory.h"

// A zeroed Lots is empty.
typedef struct {
    Indices holders;      // the thing that holds each lot; none if every weight is 0
    ARRAY(float) chances; // for each thing: its weight until the lots are dealt, then its chance
} Lots;

void lots_deal(Lots *lots);
void lots_free(Lots *lots);
