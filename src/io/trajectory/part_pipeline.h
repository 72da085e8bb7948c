// Builds the parts of an import's keyframes on one thread while another emits those before them.
#pragma once

#include "io/trajectory/import.h"

typedef enum { PART_ENDS_NOTHING, PART_ENDS_KEYFRAME, PART_ENDS_RUN } PartEnd;

// It fills a frame that may hold an earlier part.
typedef struct {
    bool (*build)(void *context, Frame *part, PartEnd *end, Error *error);
    void *context;
} PartSource;

bool part_pipeline_run(PartSource source, FrameSink sink, Pool *pool, Error *error);
