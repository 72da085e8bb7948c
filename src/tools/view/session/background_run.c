#include "tools/view/session/background_run.h"

#include "run/interpolator.h"
#include "run/live_run.h"
#include "run/motion_fingerprint.h"
#include "run/simulate.h"

#include <sys/resource.h>
#include <unistd.h>

// Steps of niceness. Each lessens a thread's share of a busy core by a fifth.
enum { PRODUCER_NICENESS = 4, SURVEYOR_NICENESS = 10 };

enum { SURVEY_POLL_MICROSECONDS = 20000, MAX_WARNINGS = 20 };

void warnings_add(TextList *warnings, WarningKind kind, const char *message) {
    if ((kind == WARNING_ORDINARY || kind == WARNING_INCOMPLETE) && warnings->count < MAX_WARNINGS)
        text_list_add_unique(warnings, message);
}

size_t background_run_ready(const BackgroundRun *run) {
    return run->live                      ? live_run_ready(run->live)
           : background_run_is_whole(run) ? run->source->tpk.keyframes.count
                                          : 0;
}

TpkReader background_run_reader(const BackgroundRun *run) {
    return run->live ? live_run_reader(run->live) : run->source->tpk;
}

// On Linux, each thread has its own, which those that it starts inherit.
static void lower_priority(int steps) {
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + steps);
}

static bool note_progress(void *context, const char *stage, long done, long total) {
    BackgroundRun *run = context;
    pthread_mutex_lock(&run->lock);
    run->progress = (StageProgress){stage, done, total};
    pthread_mutex_unlock(&run->lock);
    run->changes++;
    return !run->is_stopping;
}

static void note_warning(void *context, WarningKind kind, const char *message) {
    BackgroundRun *run = context;
    pthread_mutex_lock(&run->lock);
    warnings_add(&run->warnings, kind, message);
    pthread_mutex_unlock(&run->lock);
    run->changes++;
    if (!run->is_stopping)
        progress_warn(run->exec.progress, kind, "%s", message);
}

static void *produce(void *context) {
    BackgroundRun *run = context;
    if (run->live)
        lower_priority(PRODUCER_NICENESS);
    ExecContext exec = {{pool_create(pool_threads(run->exec.cpu.pool)), run->exec.cpu.isa},
                        &(Progress){run, note_progress, note_warning}};
    run->has_failed = !simulate_source(run->source, NULL, INFINITY, &exec, &run->error);
    run->has_ended = true;
    run->changes++;
    pool_destroy(exec.cpu.pool);
    run->running_threads--;
    return NULL;
}

static bool wait_for_keyframe(const void *context, size_t keyframe) {
    const BackgroundRun *run = context;
    while (!run->is_stopping && !run->has_ended && background_run_ready(run) <= keyframe)
        usleep(SURVEY_POLL_MICROSECONDS);
    return !run->is_stopping && background_run_ready(run) > keyframe;
}

typedef struct {
    BackgroundRun *run;
    bool has_impacts;
} Survey;

static bool add_impacts(void *context, const Frame *frame, Error *error) {
    Survey *survey = context;
    BackgroundRun *run = survey->run;
    pthread_mutex_lock(&run->lock);
    landmarks_add_impacts(&run->landmarks, &run->desc, frame);
    pthread_mutex_unlock(&run->lock);
    run->changes += frame->impacts.count > 0;
    survey->has_impacts = frame->has_impact_records;
    return survey->has_impacts || FAIL(error, "the run does not record impacts");
}

static void find_landmarks(BackgroundRun *run) {
    TpkReader reader = background_run_reader(run);
    reader.wait = wait_for_keyframe;
    reader.wait_context = run;
    Run stored = {run->live ? run->desc : run->source->desc, &reader};
    Survey survey = {run};
    Error unused; // a picture of that keyframe will say what is wrong with it
    interpolator_scan(&stored, add_impacts, &survey, &unused);
    if (run->has_ended)
        reader.keyframes.count = background_run_ready(run);
    double times[EVENT_KINDS];
    landmarks_find_events(&stored, survey.has_impacts, times);
    pthread_mutex_lock(&run->lock);
    memcpy(run->landmarks.event_times, times, sizeof times);
    run->landmarks.is_complete = true;
    pthread_mutex_unlock(&run->lock);
    run->changes++;
}

static void *survey_run(void *context) {
    BackgroundRun *run = context;
    lower_priority(SURVEYOR_NICENESS);
    if (wait_for_keyframe(run, 0))
        find_landmarks(run);
    run->running_threads--;
    return NULL;
}

static bool start_thread(BackgroundRun *run, void *(*work)(void *)) {
    run->running_threads++;
    bool ok = pthread_create(&run->threads[run->thread_count], NULL, work, run) == 0;
    run->running_threads -= !ok;
    run->thread_count += ok;
    return ok;
}

BackgroundRun *background_run_start(Source *source, SourceMemo *memo, const ExecContext *exec) {
    BackgroundRun *run = memory_new(1, sizeof *run);
    *run = (BackgroundRun){source,
                           *memo,
                           source->desc,
                           .exec = *exec,
                           .has_ended = source_has_run(source),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    *memo = (SourceMemo){0};
    if (source->kind == SOURCE_SCENE)
        run->fingerprint = motion_fingerprint(source);
    if (source->kind == SOURCE_SCENE && !scene_can_break(&source->desc.scene))
        run->live = source->live = live_run_open(source);
    if (!run->has_ended && !start_thread(run, produce)) {
        error_set(&run->error, "cannot start a thread");
        run->has_failed = true;
        run->has_ended = true;
    }
    start_thread(run, survey_run);
    return run;
}

void background_run_stop(BackgroundRun *run) { run->is_stopping = true; }

void background_run_close(BackgroundRun *run) {
    background_run_stop(run);
    for (int i = 0; i < run->thread_count; i++)
        pthread_join(run->threads[i], NULL);
    live_run_close(run->live);
    source_close(run->source);
    free(run->source);
    source_memo_free(&run->memo);
    text_list_free(&run->warnings);
    pthread_mutex_destroy(&run->lock);
    free(run);
}
