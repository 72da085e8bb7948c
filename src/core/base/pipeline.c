// An ordered parallel pipeline on the thread pool.
#include "core/base/pipeline.h"

#include <pthread.h>

typedef struct {
    const Pipeline *pipeline;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t claimed, consumed;
    bool failed;
    Error *error;
} PipelineState;

// The earliest unconsumed item always has a running thread, so waiting cannot deadlock.
static void work_in_slot(void *context, size_t slot) {
    PipelineState *state = context;
    const Pipeline *pipeline = state->pipeline;
    pthread_mutex_lock(&state->lock);
    while (!state->failed && state->claimed < pipeline->items) {
        size_t item = state->claimed++;
        pthread_mutex_unlock(&state->lock);
        Error error;
        bool ok = pipeline->produce(pipeline->context, slot, item, &error);

        pthread_mutex_lock(&state->lock);
        while (!state->failed && state->consumed != item)
            pthread_cond_wait(&state->advanced, &state->lock);
        if (state->failed)
            break;
        pthread_mutex_unlock(&state->lock);
        ok = ok && pipeline->consume(pipeline->context, slot, item, &error);

        pthread_mutex_lock(&state->lock);
        state->consumed++;
        state->failed = !ok;
        if (!ok)
            *state->error = error;
        pthread_cond_broadcast(&state->advanced);
    }
    pthread_mutex_unlock(&state->lock);
}

bool pipeline_run(const Pipeline *pipeline, Pool *pool, Error *error) {
    PipelineState state = {.pipeline = pipeline, .error = error};
    pthread_mutex_init(&state.lock, NULL);
    pthread_cond_init(&state.advanced, NULL);
    pool_run(pool, pipeline->slots, work_in_slot, &state);
    pthread_cond_destroy(&state.advanced);
    pthread_mutex_destroy(&state.lock);
    return !state.failed;
}
