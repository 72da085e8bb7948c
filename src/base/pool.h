// Threads that share loops. Idle threads sleep.
#pragma once

#include <stddef.h>

enum { POOL_MOST_THREADS = 1024 };

typedef struct Pool Pool;
typedef void PoolTask(void *context, size_t index);

// `threads` counts the caller's own. If the system refuses some, the pool does with fewer.
Pool *pool_create(int threads);
void pool_destroy(Pool *pool);
int pool_threads(const Pool *pool);

// Calls task for each index below count, in no fixed order, and returns when all are done.
// A task may itself call pool_run; idle threads help the oldest loop that has work left.
void pool_run(Pool *pool, size_t count, PoolTask *task, void *context);
