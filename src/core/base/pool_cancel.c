#include "core/base/pool_cancel.h"

bool pool_check_cancelled(const Pool *pool, Error *error) {
    return !pool_is_cancelled(pool) || FAIL(error, "cancelled");
}

typedef struct {
    const Pool *pool;
    PoolTask *task;
    PoolRangeTask *range_task;
    void *context;
} CancellableLoop;

static void try_index(void *context, size_t index) {
    const CancellableLoop *loop = context;
    if (!pool_is_cancelled(loop->pool))
        loop->task(loop->context, index);
}

static void try_range(void *context, PoolRange range) {
    const CancellableLoop *loop = context;
    if (!pool_is_cancelled(loop->pool))
        loop->range_task(loop->context, range);
}

bool pool_try_run(Pool *pool, size_t count, PoolTask *task, void *context) {
    pool_run(pool, count, try_index, &(CancellableLoop){pool, task, NULL, context});
    return !pool_is_cancelled(pool);
}

bool pool_try_run_ranges(Pool *pool, size_t items, size_t grain_size, PoolRangeTask *task,
                         void *context) {
    pool_run_ranges(pool, items, grain_size, try_range,
                    &(CancellableLoop){pool, NULL, task, context});
    return !pool_is_cancelled(pool);
}
