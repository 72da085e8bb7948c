// A thread pool for parallel-for loops. An idle worker spins for a moment, then sleeps.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { POOL_MAX_THREADS = 1024 };

typedef struct Pool Pool;
typedef void PoolTask(void *context, size_t index);

// `threads` counts the caller's own. If the system refuses some, the pool has fewer.
Pool *pool_create(int threads);
void pool_destroy(Pool *pool);
int pool_threads(const Pool *pool);

// Calls task for each index below count, in no fixed order, and returns when all are done.
// A task may itself call pool_run; idle threads help the oldest loop that has work left.
// The caller takes index 0, and in a short loop each index tends to go to the thread that had it in
// the last. With a NULL pool, the caller does it all.
void pool_run(Pool *pool, size_t count, PoolTask *task, void *context);

// The same threads, with a queue of loops that idle ones take first. It is for work that others
// wait on, so its tasks must wait for nothing but their own loops. It lasts as long as the pool.
Pool *pool_priority_queue(Pool *pool);

typedef bool PoolPredicate(const void *subject);

// Works on that queue's loops, or else sleeps, until the predicate holds. Whoever makes it true
// does so with an atomic write, then calls pool_wake.
void pool_help_until(Pool *pool, PoolPredicate *is_done, const void *subject);
void pool_wake(Pool *pool);

// Chunk number `index` of a loop: the items from `first` up to, but not including, `end`.
typedef struct {
    size_t index, first, end;
} PoolRange;

typedef void PoolRangeTask(void *context, PoolRange range);

static inline size_t pool_range_count(size_t items, size_t grain_size) {
    return (items + grain_size - 1) / grain_size;
}

// Like pool_run, over ranges of a fixed grain size, whatever the thread count.
void pool_run_ranges(Pool *pool, size_t items, size_t grain_size, PoolRangeTask *task,
                     void *context);
