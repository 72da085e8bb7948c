// A source that is simulated or imported, and then surveyed for its landmarks, on threads of its
// own. They have a low priority, so that pictures come first. Any thread may ask about it.
#pragma once

#include "run/source_memo.h"
#include "tools/view/session/landmarks.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    const char *stage; // NULL if there is none
    long done, total;
} StageProgress;

typedef struct {
    Source *source; // its threads change it, until `has_ended`
    SourceMemo memo;
    RunDesc desc;
    Hash fingerprint; // of a scene's motion; zero for any other source
    ExecContext exec;
    struct LiveRun *live; // only for a simulation
    pthread_t threads[2];
    int thread_count;
    atomic_int running_threads;
    atomic_bool is_stopping, has_ended;
    bool has_failed; // these two are valid once it has ended
    Error error;
    pthread_mutex_t lock; // guards the rest
    StageProgress progress;
    TextList warnings;
    Landmarks landmarks;
    atomic_uint changes; // to those and to the keyframes, so far
} BackgroundRun;

// Takes over both, and the source's own memory. Warnings go to `exec` too, from any thread.
BackgroundRun *background_run_start(Source *source, SourceMemo *memo, const ExecContext *exec);

// Whether every keyframe is there.
static inline bool background_run_is_whole(const BackgroundRun *run) {
    return run->has_ended && !run->has_failed;
}

// How many keyframes may be read.
size_t background_run_ready(const BackgroundRun *run);

// Once one may. It lists them all, never waits, and is not to be closed.
TpkReader background_run_reader(const BackgroundRun *run);

// It does not wait. Closing does, until `running_threads` is 0.
void background_run_stop(BackgroundRun *run);
void background_run_close(BackgroundRun *run);

// Keeps only the first few, and none twice.
void warnings_add(TextList *warnings, WarningKind kind, const char *message);
