// CPU time by phase. Each thread charges its own time to the phase that it is in,
// so the sums hold when frames overlap. Nothing is counted until timings_start.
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
    PHASES
} Phase;

extern const char *const PHASE_NAMES[PHASES];

typedef struct {
    Phase phase;
    bool is_parallel; // it is within a parallel loop
} Activity;

// Call it before there is a second thread.
void timings_start(void);

// The calling thread's.
Activity timings_activity(void);
void timings_switch(Activity activity);
static inline void timings_enter(Phase phase) { timings_switch((Activity){phase, false}); }

typedef struct {
    double seconds[PHASES];
    double serial_seconds[PHASES]; // the part of those outside parallel loops
} Timings;

// Call it once the other threads have ended. Those that never entered a phase are the encoder's.
Timings timings_read(void);
