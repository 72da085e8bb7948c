#include "core/base/pipeline.h"

#include <pthread.h>

typedef struct {
    const Pipeline *pipeline;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t claimed, delivered;
    bool failed;
    Error *error;
} Line;

// The earliest undelivered item always has a running thread, so waiting cannot deadlock.
static void work_in_slot(void *context, size_t slot) {
    Line *line = context;
    const Pipeline *pipeline = line->pipeline;
    pthread_mutex_lock(&line->lock);
    while (!line->failed && line->claimed < pipeline->items) {
        size_t item = line->claimed++;
        pthread_mutex_unlock(&line->lock);
        Error error;
        bool ok = pipeline->make(pipeline->context, slot, item, &error);

        pthread_mutex_lock(&line->lock);
        while (!line->failed && line->delivered != item)
            pthread_cond_wait(&line->advanced, &line->lock);
        if (line->failed)
            break;
        pthread_mutex_unlock(&line->lock);
        ok = ok && pipeline->deliver(pipeline->context, slot, item, &error);

        pthread_mutex_lock(&line->lock);
        line->delivered++;
        line->failed = !ok;
        if (!ok)
            *line->error = error;
        pthread_cond_broadcast(&line->advanced);
    }
    pthread_mutex_unlock(&line->lock);
}

bool pipeline_run(const Pipeline *pipeline, Pool *pool, Error *error) {
    Line line = {.pipeline = pipeline, .error = error};
    pthread_mutex_init(&line.lock, NULL);
    pthread_cond_init(&line.advanced, NULL);
    pool_run(pool, pipeline->slots, work_in_slot, &line);
    pthread_cond_destroy(&line.advanced);
    pthread_mutex_destroy(&line.lock);
    return !line.failed;
}
