// Per-phase CPU time accounting, for --timings.
#include "core/base/timings.h"

#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

const char *const PHASE_NAMES[PHASE_COUNT] = {"other",   "reading", "simulating", "building",
                                              "tracing", "PNG",     "encoding"};

static bool started;
static _Atomic int64_t spent[PHASE_COUNT][2]; // ns, serial and parallel
static _Thread_local TimingState current;
static _Thread_local int64_t current_since; // ns of this thread's CPU time

static int64_t nanoseconds(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void timings_start(void) { started = true; }

TimingState timings_state(void) { return current; }

void timings_switch(TimingState state) {
    if (!started)
        return;
    int64_t now = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    spent[current.phase][current.is_parallel] += now - current_since;
    current = state;
    current_since = now;
}

Timings timings_read(void) {
    timings_enter(PHASE_OTHER);
    Timings timings = {0};
    double unclaimed = 1e-9 * (double)nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
        timings.serial_seconds[phase] = 1e-9 * (double)spent[phase][false];
        timings.seconds[phase] = 1e-9 * (double)(spent[phase][false] + spent[phase][true]);
        unclaimed -= timings.seconds[phase];
    }
    timings.seconds[timings.seconds[PHASE_ENCODING] > 0 ? PHASE_ENCODING : PHASE_OTHER] +=
        unclaimed;
    return timings;
}
