// Work on a numbered series of items: made side by side, then delivered strictly in order.
//
// Each item is made in one of a few slots, so memory follows the slots and not the series' length.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"

typedef bool PipelineStage(void *context, size_t slot, size_t item, Error *error);

typedef struct {
    size_t items, slots;
    PipelineStage *make;    // on several threads at once, each with its own slot
    PipelineStage *deliver; // on one thread at a time
    void *context;
} Pipeline;

// Stops at the first item, in order, that fails, and gives its error.
bool pipeline_run(const Pipeline *pipeline, Pool *pool, Error *error);
