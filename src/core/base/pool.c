// Thread pool. Not OpenMP, whose nested loops cannot share one set of threads.
#include "core/base/pool.h"

#include "core/base/cores.h"
#include "core/base/memory.h"
#include "core/base/timings.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

// Waking a thread takes about as long as this many spins, and a simulation's loops follow each
// other sooner than that.
enum { SPINS_BEFORE_SLEEP = 1000 };

// A virtual machine can take far longer to wake a core. So a thread with a core of its own polls
// for about a millisecond more, yielding to any other thread that wants the core.
enum { YIELDS_BEFORE_SLEEP = 2000 };

typedef struct ParallelLoop {
    PoolTask *task;
    void *context;
    size_t count, claimed;
    Phase phase; // of the thread that posted it
    atomic_size_t finished;
    struct ParallelLoop *next;
} ParallelLoop;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, loop_finished;
    ParallelLoop *pending; // loops with unclaimed indices, oldest first
    atomic_size_t posted;  // loops so far
    bool closing, has_core_per_thread;
    int worker_count;
    pthread_t *workers;
};

static void cpu_relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

// Spins first, since the lock is only ever held for an instant.
static void lock(Pool *pool) {
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP / 16; spin++) {
        if (pthread_mutex_trylock(&pool->lock) == 0)
            return;
        cpu_relax();
    }
    pthread_mutex_lock(&pool->lock);
}

// Releases the lock and spins for a bounded time, or until the counter reaches `target`.
static void spin_wait(Pool *pool, const atomic_size_t *counter, size_t target) {
    pthread_mutex_unlock(&pool->lock);
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP && *counter < target; spin++)
        cpu_relax();
    for (int spin = 0; pool->has_core_per_thread && spin < YIELDS_BEFORE_SLEEP && *counter < target;
         spin++)
        sched_yield();
    lock(pool);
}

// The lock is held on entry and on return, but not during the task.
static void run_next_index(Pool *pool, ParallelLoop *loop) {
    size_t index = loop->claimed++;
    if (loop->claimed == loop->count) {
        ParallelLoop **link = &pool->pending;
        while (*link != loop)
            link = &(*link)->next;
        *link = loop->next;
    }
    pthread_mutex_unlock(&pool->lock);
    TimingState before = timings_state();
    timings_switch((TimingState){loop->phase, true});
    loop->task(loop->context, index);
    timings_switch(before);
    lock(pool);
    if (++loop->finished == loop->count)
        pthread_cond_broadcast(&pool->loop_finished);
}

static void *worker_main(void *context) {
    Pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (!pool->pending)
            spin_wait(pool, &pool->posted, pool->posted + 1);
        if (pool->pending)
            run_next_index(pool, pool->pending);
        else if (!pool->closing)
            pthread_cond_wait(&pool->work_posted, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    timings_enter(PHASE_OTHER);
    return NULL;
}

Pool *pool_create(int threads) {
    Pool *pool = memory_new(1, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->loop_finished, NULL);
    pool->has_core_per_thread = threads <= cores_available();
    pool->workers = memory_new((size_t)threads, sizeof *pool->workers);
    while (pool->worker_count < threads - 1 &&
           pthread_create(&pool->workers[pool->worker_count], NULL, worker_main, pool) == 0)
        pool->worker_count++;
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pool->posted++; // which ends their spinning
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->worker_count; i++)
        pthread_join(pool->workers[i], NULL);
    pthread_cond_destroy(&pool->loop_finished);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool->workers);
    free(pool);
}

int pool_threads(const Pool *pool) { return pool ? pool->worker_count + 1 : 1; }

void pool_run(Pool *pool, size_t count, PoolTask *task, void *context) {
    if (count <= 1 || !pool || pool->worker_count == 0) {
        for (size_t index = 0; index < count; index++)
            task(context, index);
        return;
    }
    ParallelLoop loop = {
        .task = task, .context = context, .count = count, .phase = timings_state().phase};
    lock(pool);
    ParallelLoop **link = &pool->pending;
    while (*link)
        link = &(*link)->next;
    *link = &loop;
    pool->posted++;
    pthread_cond_broadcast(&pool->work_posted);
    while (loop.claimed < count)
        run_next_index(pool, &loop);
    if (loop.finished < count)
        spin_wait(pool, &loop.finished, count);
    while (loop.finished < count)
        pthread_cond_wait(&pool->loop_finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

typedef struct {
    size_t items, grain_size;
    PoolRangeTask *task;
    void *context;
} RangeLoop;

static void run_range(void *context, size_t index) {
    const RangeLoop *loop = context;
    size_t first = index * loop->grain_size, end = first + loop->grain_size;
    loop->task(loop->context, (PoolRange){index, first, end < loop->items ? end : loop->items});
}

void pool_run_ranges(Pool *pool, size_t items, size_t grain_size, PoolRangeTask *task,
                     void *context) {
    pool_run(pool, pool_range_count(items, grain_size), run_range,
             &(RangeLoop){items, grain_size, task, context});
}
