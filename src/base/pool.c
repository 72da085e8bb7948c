#include "base/pool.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct Loop {
    PoolTask *task;
    void *context;
    size_t count, claimed, finished;
    struct Loop *next;
} Loop;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work_posted, loop_finished;
    Loop *open; // loops with unclaimed indices, oldest first
    bool closing;
    int helper_count;
    pthread_t *helpers;
};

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
    loop->task(loop->context, index);
    pthread_mutex_lock(&pool->lock);
    if (++loop->finished == loop->count)
        pthread_cond_broadcast(&pool->loop_finished);
}

static void *help(void *context) {
    Pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (pool->open)
            run_next_index(pool, pool->open);
        else
            pthread_cond_wait(&pool->work_posted, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_create(int threads) {
    Pool *pool = memory_new(1, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_posted, NULL);
    pthread_cond_init(&pool->loop_finished, NULL);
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

int pool_threads(const Pool *pool) { return pool->helper_count + 1; }

void pool_run(Pool *pool, size_t count, PoolTask *task, void *context) {
    if (count == 0)
        return;
    Loop loop = {.task = task, .context = context, .count = count};
    pthread_mutex_lock(&pool->lock);
    Loop **link = &pool->open;
    while (*link)
        link = &(*link)->next;
    *link = &loop;
    pthread_cond_broadcast(&pool->work_posted);
    while (loop.claimed < count)
        run_next_index(pool, &loop);
    while (loop.finished < count)
        pthread_cond_wait(&pool->loop_finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
