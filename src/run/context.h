// The execution context of long work: threads, progress and caching. None of it affects the bytes
// that are made.
#pragma once

#include "core/base/cpu.h"
#include "core/base/progress.h"

typedef struct {
    Cpu cpu;
    const Progress *progress;
    bool force;               // work that is up to date is done again
    const char *cache_folder; // of the run cache (--runs), or NULL
} ExecContext;

// How many frames to work on at once: one for each thread, within a fixed memory budget. Threads
// beyond that share the rows of those frames. A second frame keeps threads busy during the first's
// serial steps, so it may exceed the budget, unless frames are huge.
static inline size_t exec_frame_slots(const ExecContext *exec, size_t frames,
                                      size_t bytes_per_frame) {
    const size_t budget = (size_t)80 << 20, huge = (size_t)250 << 20;
    size_t slots = budget / bytes_per_frame, threads = (size_t)pool_threads(exec->cpu.pool);
    slots = bytes_per_frame > huge ? 1 : slots < 2 ? 2 : slots;
    slots = frames && frames < slots ? frames : slots;
    return threads < slots ? threads : slots;
}
