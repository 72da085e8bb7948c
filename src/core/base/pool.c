// Thread pool, lock-free unless a thread sleeps. Not OpenMP, whose nested loops cannot share one
// set of threads, and whose barriers wait for threads that have no work.
#include "core/base/pool.h"

#include "core/base/cores.h"
#include "core/base/memory.h"
#include "core/base/pool_cancel.h"
#include "core/base/timings.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

// Waking a thread takes about as long as this many spins, and a simulation's loops follow each
// other sooner than that.
enum { SPINS_BEFORE_SLEEP = 1000 };

// A virtual machine can take far longer to wake a core. So a thread with a core of its own polls
// for about a millisecond more, yielding to any other thread that wants the core.
enum { YIELDS_BEFORE_SLEEP = 2000 };

// Loops that are nested deeper than this, on average, run serially.
enum { LOOPS_PER_THREAD = 16 };

// A short loop's unclaimed indices are a bit set. A long loop's are the last so many, with a flag.
enum { MAX_SHORT_LOOP = 63 };
#define LONG_LOOP ((uint64_t)1 << MAX_SHORT_LOOP)

// These are reused and never freed, so any thread may read the atomic members at any time. The
// others are valid while it holds an index that it has not added to `helped`.
typedef struct {
    alignas(64) _Atomic uint64_t unclaimed;
    atomic_size_t count, serial;
    atomic_size_t helped; // indices that workers have finished
    PoolTask *task;
    void *context;
    Phase phase;                       // of the thread that posted it
    alignas(64) atomic_bool is_in_use; // off the cache line that workers poll
} ParallelLoop;

typedef struct {
    atomic_bool has_sleepers;
    pthread_mutex_t lock;
    pthread_cond_t condition;
} Event;

typedef struct Workers Workers;

// A queue of loops.
struct Pool {
    Workers *workers;
    ParallelLoop *loops;
    Bytes loop_memory;
    size_t loop_capacity;
    atomic_size_t loops_used; // the most at once, so far
    atomic_size_t posted;     // loops so far
};

struct Workers {
    Pool ordinary, priority;
    atomic_bool closing;
    int yields, threads, count;
    pthread_t *handles;
    Event work_posted, work_finished;
    atomic_size_t started;
    PoolPredicate *is_cancelled;
    const void *cancel_subject;
};

static void cpu_relax(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

// Spins, then yields, then sleeps. It may return early, after a sleep.
static void event_wait(const Workers *workers, Event *event, PoolPredicate *is_ready,
                       const void *subject) {
    for (int turn = 0; turn < SPINS_BEFORE_SLEEP + workers->yields; turn++) {
        if (is_ready(subject))
            return;
        if (turn < SPINS_BEFORE_SLEEP)
            cpu_relax();
        else
            sched_yield();
    }
    pthread_mutex_lock(&event->lock);
    event->has_sleepers = true;
    if (!is_ready(subject))
        pthread_cond_wait(&event->condition, &event->lock);
    pthread_mutex_unlock(&event->lock);
}

// Call it after the atomic write that makes a predicate true.
static void event_notify(Event *event) {
    if (!event->has_sleepers)
        return;
    pthread_mutex_lock(&event->lock);
    event->has_sleepers = false;
    pthread_mutex_unlock(&event->lock);
    pthread_cond_broadcast(&event->condition);
}

// The number of the set bit that is nearest to `home`.
static size_t nearest_bit(uint64_t bits, size_t home) {
    uint64_t above = bits >> home, below = bits << (63 - home);
    int up = above ? __builtin_ctzll(above) : 64, down = below ? __builtin_clzll(below) : 64;
    return up <= down ? home + (size_t)up : home - (size_t)down;
}

// In a short loop, each thread works outwards from a place of its own, so it finds the last loop's
// data in its cache. `place` is from 0, for the caller, to 1.
static bool claim_index(ParallelLoop *loop, double place, size_t *index) {
    for (uint64_t left = loop->unclaimed; left & ~LONG_LOOP;) {
        uint64_t after = left - 1;
        if (left < LONG_LOOP) {
            *index = nearest_bit(left, (size_t)(place * (double)(loop->count - 1)) % 64);
            after = left ^ (uint64_t)1 << *index;
        }
        if (!atomic_compare_exchange_weak(&loop->unclaimed, &left, after))
            continue;
        if (left > LONG_LOOP)
            *index = loop->count - (left - LONG_LOOP);
        return true;
    }
    return false;
}

// Runs a claimed index, then all that it can claim. Returns how many it ran.
static size_t run_indices(ParallelLoop *loop, double place, size_t index) {
    TimingState before = timings_state();
    PoolTask *task = loop->task;
    void *context = loop->context;
    Phase phase = loop->phase;
    size_t done = 0;
    do {
        TimingState now = timings_state();
        if (now.phase != phase || !now.is_parallel)
            timings_switch((TimingState){phase, true});
        task(context, index);
        done++;
    } while (claim_index(loop, place, &index));
    timings_switch(before);
    return done;
}

static ParallelLoop *oldest_open_loop(const Pool *pool) {
    ParallelLoop *oldest = NULL;
    for (ParallelLoop *loop = pool->loops; loop < pool->loops + pool->loops_used; loop++)
        if (loop->unclaimed & ~LONG_LOOP && (!oldest || loop->serial < oldest->serial))
            oldest = loop;
    return oldest;
}

// Returns false if no loop has work left.
static bool help(Pool *pool, double place) {
    ParallelLoop *loop = oldest_open_loop(pool);
    size_t index = 0;
    if (loop && claim_index(loop, place, &index)) {
        loop->helped += run_indices(loop, place, index);
        event_notify(&pool->workers->work_finished);
    }
    return loop;
}

static bool has_work(const void *subject) {
    const Workers *workers = subject;
    return workers->closing || oldest_open_loop(&workers->ordinary) ||
           oldest_open_loop(&workers->priority);
}

static void *worker_main(void *context) {
    Workers *workers = context;
    double place = (double)++workers->started / (workers->threads - 1);
    while (!workers->closing)
        if (!help(&workers->priority, place) && !help(&workers->ordinary, place))
            event_wait(workers, &workers->work_posted, has_work, workers);
    timings_enter(PHASE_OTHER);
    return NULL;
}

static void init_queue(Pool *pool, Workers *workers) {
    pool->workers = workers;
    pool->loop_capacity = (size_t)workers->threads * LOOPS_PER_THREAD;
    size_t size = pool->loop_capacity * sizeof(ParallelLoop);
    pool->loops = memset(bytes_reserve_aligned(&pool->loop_memory, size), 0, size);
}

Pool *pool_create(int threads) {
    Workers *workers = memory_new(1, sizeof *workers);
    workers->work_posted = workers->work_finished =
        (Event){false, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    workers->threads = threads;
    workers->yields = threads <= cores_available() ? YIELDS_BEFORE_SLEEP : 0;
    init_queue(&workers->ordinary, workers);
    init_queue(&workers->priority, workers);
    workers->handles = memory_new((size_t)threads, sizeof *workers->handles);
    while (workers->count < threads - 1 &&
           pthread_create(&workers->handles[workers->count], NULL, worker_main, workers) == 0)
        workers->count++;
    return &workers->ordinary;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    Workers *workers = pool->workers;
    workers->closing = true;
    pool_wake(pool);
    for (int i = 0; i < workers->count; i++)
        pthread_join(workers->handles[i], NULL);
    free(workers->ordinary.loop_memory.items);
    free(workers->priority.loop_memory.items);
    free(workers->handles);
    free(workers);
}

int pool_threads(const Pool *pool) { return pool ? pool->workers->count + 1 : 1; }

Pool *pool_priority_queue(Pool *pool) { return pool ? &pool->workers->priority : NULL; }

void pool_set_cancellation(Pool *pool, PoolPredicate *is_cancelled, const void *subject) {
    pool->workers->is_cancelled = is_cancelled;
    pool->workers->cancel_subject = subject;
}

bool pool_is_cancelled(const Pool *pool) {
    return pool && pool->workers->is_cancelled &&
           pool->workers->is_cancelled(pool->workers->cancel_subject);
}

void pool_wake(Pool *pool) {
    if (pool)
        event_notify(&pool->workers->work_posted);
}

typedef struct {
    const Pool *pool;
    PoolPredicate *is_done;
    const void *subject;
} Helper;

static bool can_go_on(const void *subject) {
    const Helper *helper = subject;
    return helper->is_done(helper->subject) || oldest_open_loop(helper->pool);
}

void pool_help_until(Pool *pool, PoolPredicate *is_done, const void *subject) {
    while (!is_done(subject))
        if (!help(pool, 1))
            event_wait(pool->workers, &pool->workers->work_posted, can_go_on,
                       &(Helper){pool, is_done, subject});
}

static ParallelLoop *acquire_loop(Pool *pool) {
    for (size_t i = 0; i < pool->loop_capacity; i++) {
        if (pool->loops[i].is_in_use || atomic_exchange(&pool->loops[i].is_in_use, true))
            continue;
        for (size_t used = pool->loops_used; used <= i;)
            atomic_compare_exchange_weak(&pool->loops_used, &used, i + 1);
        return &pool->loops[i];
    }
    return NULL;
}

typedef struct {
    const atomic_size_t *counter;
    size_t target;
} Countdown;

static bool is_finished(const void *subject) {
    const Countdown *countdown = subject;
    return *countdown->counter == countdown->target;
}

void pool_run(Pool *pool, size_t count, PoolTask *task, void *context) {
    ParallelLoop *loop = count > 1 && pool_threads(pool) > 1 ? acquire_loop(pool) : NULL;
    if (!loop) {
        for (size_t index = 0; index < count; index++)
            task(context, index);
        return;
    }
    size_t serial = pool->posted++;
    loop->task = task;
    loop->context = context;
    loop->phase = timings_state().phase;
    atomic_store_explicit(&loop->count, count, memory_order_relaxed);
    atomic_store_explicit(&loop->serial, serial, memory_order_relaxed);
    atomic_store_explicit(&loop->helped, 0, memory_order_relaxed);
    // Index 0 is the caller's.
    loop->unclaimed = count > MAX_SHORT_LOOP ? LONG_LOOP + count - 1 : ((uint64_t)1 << count) - 2;
    pool_wake(pool);
    Countdown countdown = {&loop->helped, count - run_indices(loop, 0, 0)};
    while (!is_finished(&countdown))
        event_wait(pool->workers, &pool->workers->work_finished, is_finished, &countdown);
    atomic_store_explicit(&loop->is_in_use, false, memory_order_release);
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
