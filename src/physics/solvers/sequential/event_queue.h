// The impacts foreseen in a step, handed out earliest first.
//
// Most are known when the step begins. Those wait in slices of time, so the heap stays small, and
// the caller can fetch what a slice needs from memory all at once.
#pragma once

#include "core/base/memory.h"

#include <stdbool.h>

typedef struct {
    double time;
    uint32_t order; // among equal times, first come, first served
    uint32_t pair;
    uint16_t version_a, version_b;
} Forecast;

typedef ARRAY(Forecast) Forecasts;

// A zeroed Agenda is empty.
typedef struct {
    Forecasts known, sliced, heap;
    Indices slice_ends;
    size_t slices_opened;
    double slices_a_second;
    uint32_t made;
} Agenda;

typedef struct {
    const Forecast *items;
    size_t count;
} Slice;

// Before agenda_begin.
void agenda_expect(Agenda *agenda, const Forecasts *forecasts);

void agenda_begin(Agenda *agenda, double step);

// After agenda_begin.
void agenda_add(Agenda *agenda, Forecast forecast);

// Opens the next slice if its time has come. Call it until it returns false before each take.
bool agenda_open_slice(Agenda *agenda, Slice *slice);

// Returns false if none is left.
bool agenda_take(Agenda *agenda, Forecast *earliest);

void agenda_free(Agenda *agenda);
