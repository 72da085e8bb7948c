#include "core/base/pool.h"

#include "core/base/cores.h"
#include "core/base/memory.h"
#include "core/base/timings.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

// Waking a thread takes about as long as this many looks, and a simulation's loops follow each
// other sooner than that.
enum { LOOKS_BEFORE_SLEEP = 1000 };

// A virtual machine can take far longer to wake a core. So a thread with a core of its own stays
// up for about a millisecond more, and gives way meanwhile to any other that wants it.
enum { YIELDS_BEFORE_SLEEP = 2000 };

typedef struct Loop {
    PoolTask *task;
    void *context;
    size_t count, claimed;
    Phase phase; // of the thread that posted it
    atomic_size_t finished;
    struct Loop *next;
} Loop;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, loop_finished;
    Loop *open;           // loops with unclaimed indices, oldest first
    atomic_size_t posted; // loops so far
    bool closing, has_cores_enough;
    int helper_count;
    pthread_t *helpers;
};

static void take_a_breath(void) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

// The lock is only ever held for an instant.
static void lock(Pool *pool) {
    for (int look = 0; look < LOOKS_BEFORE_SLEEP / 16; look++) {
        if (pthread_mutex_trylock(&pool->lock) == 0)
            return;
        take_a_breath();
    }
    pthread_mutex_lock(&pool->lock);
}

// Lets go of the lock for a moment, or until the counter has reached `awaited`.
static void look_out(Pool *pool, const atomic_size_t *counter, size_t awaited) {
    pthread_mutex_unlock(&pool->lock);
    for (int look = 0; look < LOOKS_BEFORE_SLEEP && *counter < awaited; look++)
        take_a_breath();
    for (int look = 0; pool->has_cores_enough && look < YIELDS_BEFORE_SLEEP && *counter < awaited;
         look++)
        sched_yield();
    lock(pool);
}

// The lock is held on entry and on return, but not during the task.
static void run_next_index(Pool *pool, Loop *loop) {
    size_t index = loop->claimed++;
    if (loop->claimed == loop->count) {
        Loop **link = &pool->open;
        while (*link != loop)
            link = &(*link)->next;
        *link = loop->next;
    }
    pthread_mutex_unlock(&pool->lock);
    Activity before = timings_activity();
    timings_switch((Activity){loop->phase, true});
    loop->task(loop->context, index);
    timings_switch(before);
    lock(pool);
    if (++loop->finished == loop->count)
        pthread_cond_broadcast(&pool->loop_finished);
}

static void *help(void *context) {
    Pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (!pool->open)
            look_out(pool, &pool->posted, pool->posted + 1);
        if (pool->open)
            run_next_index(pool, pool->open);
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
    pool->has_cores_enough = threads <= cores_available();
    pool->helpers = memory_new((size_t)threads, sizeof *pool->helpers);
    while (pool->helper_count < threads - 1 &&
           pthread_create(&pool->helpers[pool->helper_count], NULL, help, pool) == 0)
        pool->helper_count++;
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pool->posted++; // which ends their looking out
    pthread_cond_broadcast(&pool->work_posted);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->helper_count; i++)
        pthread_join(pool->helpers[i], NULL);
    pthread_cond_destroy(&pool->loop_finished);
    pthread_cond_destroy(&pool->work_posted);
    pthread_mutex_destroy(&pool->lock);
    free(pool->helpers);
    free(pool);
}

int pool_threads(const Pool *pool) { return pool ? pool->helper_count + 1 : 1; }

void pool_run(Pool *pool, size_t count, PoolTask *task, void *context) {
    if (count <= 1 || !pool || pool->helper_count == 0) {
        for (size_t index = 0; index < count; index++)
            task(context, index);
        return;
    }
    Loop loop = {
        .task = task, .context = context, .count = count, .phase = timings_activity().phase};
    lock(pool);
    Loop **link = &pool->open;
    while (*link)
        link = &(*link)->next;
    *link = &loop;
    pool->posted++;
    pthread_cond_broadcast(&pool->work_posted);
    while (loop.claimed < count)
        run_next_index(pool, &loop);
    if (loop.finished < count)
        look_out(pool, &loop.finished, count);
    while (loop.finished < count)
        pthread_cond_wait(&pool->loop_finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

typedef struct {
    size_t items, items_a_piece;
    PieceTask *task;
    void *context;
} Pieces;

static void run_piece(void *context, size_t index) {
    const Pieces *pieces = context;
    size_t first = index * pieces->items_a_piece, end = first + pieces->items_a_piece;
    pieces->task(pieces->context, (Piece){index, first, end < pieces->items ? end : pieces->items});
}

void pool_run_pieces(Pool *pool, size_t items, size_t items_a_piece, PieceTask *task,
                     void *context) {
    pool_run(pool, piece_count(items, items_a_piece), run_piece,
             &(Pieces){items, items_a_piece, task, context});
}
