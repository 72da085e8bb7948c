// Two tasks take turns. Each emits the parts that it built itself, which are still in its cache:
// handing states to another core takes longer than building them.
#include "io/trajectory/part_pipeline.h"

// Small keyframes go several at a time, to be worth the threads' meeting.
enum { MAX_BATCH_PARTS = 32 };

typedef struct {
    Frame parts[MAX_BATCH_PARTS];
    size_t count;
    PartEnd end; // of the last; each before it ends a keyframe
    bool failed;
    Error error;
} PartBatch;

typedef struct {
    PartSource source;
    FrameSink sink;
    PartBatch batches[2]; // by task
    size_t emitter;
} PartPipeline;

static void build_batch(PartSource source, PartBatch *batch) {
    size_t states = 0;
    batch->count = 0;
    do {
        Frame *part = &batch->parts[batch->count++];
        batch->failed = !source.build(source.context, part, &batch->end, &batch->error);
        states += part->states.count;
    } while (!batch->failed && batch->end == PART_ENDS_KEYFRAME && batch->count < MAX_BATCH_PARTS &&
             2 * states < IMPORT_PART_BODIES);
}

static void emit_batch(FrameSink sink, PartBatch *batch) {
    for (size_t i = 0; !batch->failed && i < batch->count; i++)
        batch->failed =
            !sink.take(sink.context, &batch->parts[i],
                       i + 1 < batch->count || batch->end != PART_ENDS_NOTHING, &batch->error);
}

static void build_or_emit(void *context, size_t task) {
    PartPipeline *pipeline = context;
    if (task == pipeline->emitter)
        emit_batch(pipeline->sink, &pipeline->batches[task]);
    else
        build_batch(pipeline->source, &pipeline->batches[task]);
}

bool part_pipeline_run(PartSource source, FrameSink sink, Pool *pool, Error *error) {
    PartPipeline pipeline = {source, sink};
    PartBatch *batches = pipeline.batches;
    build_batch(source, batches);
    while (!batches[0].failed && !batches[1].failed &&
           batches[pipeline.emitter].end != PART_ENDS_RUN) {
        pool_run(pool, 2, build_or_emit, &pipeline);
        pipeline.emitter ^= 1;
    }
    const PartBatch *other = &batches[pipeline.emitter ^ 1];
    if (!other->failed)
        emit_batch(sink, &batches[pipeline.emitter]);
    const PartBatch *last = other->failed ? other : &batches[pipeline.emitter];
    for (size_t i = 0; i < MAX_BATCH_PARTS; i++) {
        frame_free(&batches[0].parts[i]);
        frame_free(&batches[1].parts[i]);
    }
    return !last->failed || FAIL(error, "%s", last->error.message);
}
