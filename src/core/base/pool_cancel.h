// Cooperative cancellation of the work on a thread pool. A pool is never cancelled unless its owner
// gives it a predicate, and pool_run ignores that, so only loops that can be cut short safely are.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"

// Call it while the pool is idle. Any thread may ask the predicate. Once it holds, it must hold
// until the work has returned, so that no step reads what an earlier one left unfinished.
void pool_set_cancellation(Pool *pool, PoolPredicate *is_cancelled, const void *subject);

// False for a NULL pool.
bool pool_is_cancelled(const Pool *pool);

// Fails if it is cancelled.
bool pool_check_cancelled(const Pool *pool, Error *error);

// Like pool_run and pool_run_ranges, but no task starts after a cancellation. They return whether
// all were done.
bool pool_try_run(Pool *pool, size_t count, PoolTask *task, void *context);
bool pool_try_run_ranges(Pool *pool, size_t items, size_t grain_size, PoolRangeTask *task,
                         void *context);
