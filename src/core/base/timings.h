// CPU time by phase. Each thread charges its own time to the phase that it is in, so the sums hold
// when frames overlap. Nothing is counted until timings_start.
#pragma once

#include <stdbool.h>

typedef enum {
    PHASE_OTHER,
    PHASE_READING,
    PHASE_SIMULATING,
    PHASE_BUILDING,
    PHASE_TRACING,
    PHASE_PNG,
    PHASE_ENCODING,
    PHASE_COUNT
} Phase;

extern const char *const PHASE_NAMES[PHASE_COUNT];

typedef struct {
    Phase phase;
    bool is_parallel; // it is within a parallel loop
} TimingState;

// Call it before there is a second thread.
void timings_start(void);

// The calling thread's.
TimingState timings_state(void);
void timings_switch(TimingState state);
static inline void timings_enter(Phase phase) { timings_switch((TimingState){phase, false}); }

typedef struct {
    double seconds[PHASE_COUNT];
    double serial_seconds[PHASE_COUNT]; // the part of those outside parallel loops
} Timings;

// Call it once the other threads have ended. Those that never entered a phase are the encoder's.
Timings timings_read(void);
