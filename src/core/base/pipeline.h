// An ordered pipeline: items are produced in parallel, then consumed strictly in order.
//
// Each item is produced in one of a few slots, so memory use does not grow with the item count.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"

typedef bool PipelineStage(void *context, size_t slot, size_t item, Error *error);

typedef struct {
    size_t items, slots;
    PipelineStage *produce; // on several threads at once, each with its own slot
    PipelineStage *consume; // on one thread at a time
    void *context;
} Pipeline;

// Stops at the first item, in order, that fails, and returns its error.
bool pipeline_run(const Pipeline *pipeline, Pool *pool, Error *error);
