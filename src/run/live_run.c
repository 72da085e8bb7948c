#include "run/live_run.h"

#include <pthread.h>
#include <stdatomic.h>

// The arguments of a progress update.
typedef struct {
    const char *stage;
    long done, total;
} Update;

typedef struct LiveRun {
    Source *source;
    const LiveRunJob *job;
    const ExecContext *exec;
    RunDesc desc;
    TpkReader reader; // of the unfinished file; offsets are valid for the keyframes that are ready
    atomic_size_t ready;
    atomic_bool has_ended; // the producer has, and `produced` is valid
    bool produced, consumed;
    Error *producer_error, consumer_error;
    pthread_mutex_t progress_lock, held_lock;
    Update held; // the consumer's last, while the producer's are shown
} LiveRun;

typedef struct {
    const LiveRun *live;
    size_t keyframe;
} Wait;

static bool is_settled(const void *subject) {
    const Wait *wait = subject;
    return wait->live->ready > wait->keyframe || wait->live->has_ended;
}

static bool wait_for_keyframe(const void *context, size_t keyframe) {
    const LiveRun *live = context;
    pool_help_until(pool_priority_queue(live->exec->cpu.pool), is_settled, &(Wait){live, keyframe});
    return live->ready > keyframe;
}

static bool open_reader(LiveRun *live, const OutputFile *file, size_t count, Error *error) {
    TpkReader *reader = &live->reader;
    if (!tpk_reader_open_output(reader, file, error))
        return false;
    for (size_t k = 1; k < count; k++)
        ARRAY_PUSH(reader->keyframes,
                   (ChunkLocation){.time = rate_time(live->desc.scene.time.fps, (long)k)});
    reader->wait = wait_for_keyframe;
    reader->wait_context = live;
    return true;
}

bool live_run_publish(LiveRun *live, OutputFile *file, uint64_t offset, size_t count,
                      Error *error) {
    if (!output_file_flush(file, error) || (!live->ready && !open_reader(live, file, count, error)))
        return false;
    live->reader.keyframes.items[live->ready].offset = offset;
    live->ready++;
    if (live->exec)
        pool_wake(live->exec->cpu.pool);
    return true;
}

LiveRun *live_run_open(const Source *source) {
    LiveRun *live = memory_new(1, sizeof *live);
    live->desc = source->desc;
    return live;
}

void live_run_close(LiveRun *live) {
    if (live)
        tpk_reader_close(&live->reader);
    free(live);
}

size_t live_run_ready(const LiveRun *live) { return live->ready; }

TpkReader live_run_reader(const LiveRun *live) {
    TpkReader reader = live->reader;
    reader.wait = NULL;
    reader.complete = true;
    return reader;
}

static bool show(void *context, const char *stage, long done, long total) {
    LiveRun *live = context;
    Error unused;
    pthread_mutex_lock(&live->progress_lock);
    bool goes_on = progress_update(live->exec->progress, stage, done, total, &unused);
    pthread_mutex_unlock(&live->progress_lock);
    return goes_on;
}

// Until the producer ends, a request to stop reaches the consumer through its failure.
static bool hold_or_show(void *context, const char *stage, long done, long total) {
    LiveRun *live = context;
    pthread_mutex_lock(&live->held_lock);
    live->held = (Update){stage, done, total};
    bool goes_on = !live->has_ended || (live->produced && show(live, stage, done, total));
    pthread_mutex_unlock(&live->held_lock);
    return goes_on;
}

static void warn(void *context, WarningKind kind, const char *message) {
    LiveRun *live = context;
    pthread_mutex_lock(&live->progress_lock);
    progress_warn(live->exec->progress, kind, "%s", message);
    pthread_mutex_unlock(&live->progress_lock);
}

static void produce(LiveRun *live) {
    ExecContext exec = *live->exec;
    exec.progress = &(Progress){live, show, warn};
    exec.cpu.pool = pool_priority_queue(exec.cpu.pool);
    live->produced = live->job->produce(live->job->context, &exec, live->producer_error);
    live->reader.complete = live->produced;
    pthread_mutex_lock(&live->held_lock);
    if (live->produced && live->held.stage)
        show(live, live->held.stage, live->held.done, live->held.total);
    live->has_ended = true;
    pthread_mutex_unlock(&live->held_lock);
    pool_wake(exec.cpu.pool);
}

// A run that was loaded or imported has published nothing.
static void consume(LiveRun *live) {
    ExecContext exec = *live->exec;
    exec.progress = &(Progress){live, hold_or_show, warn};
    bool is_live = wait_for_keyframe(live, 0);
    if (!is_live && !live->produced)
        return;
    Run run = is_live ? (Run){live->desc, &live->reader} : source_peek_run(live->source);
    live->consumed = live->job->consume(live->job->context, &run, &exec, &live->consumer_error);
}

// The producer is on a worker, which is then free to take up the consumer's loops.
static void run_side(void *context, size_t index) { (index ? produce : consume)(context); }

bool live_run_overlap(Source *source, const LiveRunJob *job, const ExecContext *exec,
                      Error *error) {
    LiveRun live = {source,
                    job,
                    exec,
                    source->desc,
                    .producer_error = error,
                    .progress_lock = PTHREAD_MUTEX_INITIALIZER,
                    .held_lock = PTHREAD_MUTEX_INITIALIZER};
    source->live = &live;
    pool_run(exec->cpu.pool, 2, run_side, &live);
    source->live = NULL;
    tpk_reader_close(&live.reader);
    if (live.produced && !live.consumed)
        *error = live.consumer_error;
    return live.produced && live.consumed;
}
