#include "cli/batch_runner.h"

#include "cli/child.h"
#include "cli/console.h"
#include "core/base/clock.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "io/image/png_file.h"
#include "tools/batch/job.h"
#include "tools/batch/result.h"
#include "tools/compare/escape.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/movie_paths.h"

#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SAVING_INTERVAL 5.0 // s

void night_log(Night *night, const char *line) {
    if (!night->log)
        return;
    char stamp[32];
    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &parts));
    fprintf(night->log, "%s %s\n", stamp, line);
    fflush(night->log);
}

void night_say(Night *night, const char *format, ...) {
    Error said;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(said.message, sizeof said.message, format, arguments);
    va_end(arguments);
    Bytes line = {0};
    escape_plain(&line, said.message);
    night_log(night, (const char *)line.items);
    if (!night->call->options->quiet)
        fprintf(stderr, "%s\n", (const char *)line.items);
    free(line.items);
}

bool night_begin(Night *night, Error *error) {
    const Batch *batch = &night->batch;
    char *path = batch_path(batch, BATCH_LOG);
    bool ok = result_save(batch, error);
    if (ok) {
        output_file_sweep(path);
        ok = output_file_open_log(path, &night->log, error);
    }
    free(path);
    night->saved_at = clock_seconds();
    if (ok)
        night_say(night, "%s: %zu job%s, into %s", batch->request.path, batch->jobs.count,
                  batch->jobs.count == 1 ? "" : "s", batch->folder);
    return ok;
}

bool night_end(Night *night, Error *error) {
    if (!night->log)
        return true;
    bool has_failed = ferror(night->log);
    has_failed |= fclose(night->log) != 0;
    night->log = NULL;
    return !has_failed ||
           FAIL(error, "%s/" BATCH_LOG ": cannot write all of the log", night->batch.folder);
}

typedef struct {
    Night *night;
    Job *job;
    Error last_words; // a command's error is the last thing that it says
    bool has_rendered;
} Listener;

static bool take_start(const char **text, const char *start) {
    bool found = strncmp(*text, start, strlen(start)) == 0;
    *text += found ? strlen(start) : 0;
    return found;
}

static void add_warning(void *context, WarningKind kind, const char *message) {
    enum { MAX_WARNINGS = 20 };
    (void)kind;
    Listener *listener = context;
    Words *warnings = &listener->job->warnings;
    bool is_new = warnings->count < MAX_WARNINGS;
    for (size_t i = 0; i < warnings->count; i++)
        is_new &= strcmp(warnings->items[i], message) != 0;
    if (is_new)
        ARRAY_PUSH(*warnings, batch_text(&listener->night->batch, "%s", message));
}

static void hear(void *context, const char *line) {
    Listener *listener = context;
    bool is_own = take_start(&line, "topple: ");
    night_say(listener->night, "    %s", line);
    listener->has_rendered |= strncmp(line, "rendering", strlen("rendering")) == 0;
    if (is_own && take_start(&line, "warning: "))
        add_warning(listener, WARNING_ORDINARY, line);
    else
        error_set(&listener->last_words, "%s", is_own ? line : "");
}

static bool run_apart(Listener *listener, int (*work)(const void *), const void *context,
                      Error *error) {
    bool has_spoken, ok = child_run(&(Child){work, context, hear, listener}, &has_spoken, error);
    if (!ok && has_spoken && *listener->last_words.message)
        *error = listener->last_words;
    return ok;
}

static void fail_job(Night *night, Job *job, const Error *cause) {
    job->status = JOB_FAILED;
    job->error = batch_text(&night->batch, "%s", cause->message);
}

static bool check_not_stopped(const Night *night, Error *error) {
    const Batch *batch = &night->batch;
    return !console_wants_to_stop() ||
           FAIL(error, "interrupted, with %zu of %zu jobs left; run the same command to go on",
                batch_count(batch, JOB_PENDING), batch->jobs.count);
}

// Outputs are replaced and never edited, so any work on one makes it another file.
static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static void learn_length(Batch *batch, Job *job) {
    // A budget's samples change the film, and with it perhaps the folder.
    char *apart = text_format("%s/%s" MOVIE_FRAMES_SUFFIX, batch->folder, job->file);
    if (access(apart, F_OK) == 0)
        job->folder = batch_text(batch, "%s", path_name(apart));
    free(apart);
    char *folder = batch_path(batch, job->folder), *path = frame_path(folder, 0);
    Image size = {0};
    PngNotes notes;
    Error ignored;
    if (png_file_peek(path, &size, &notes, &ignored))
        job->frames = notes.stamp.frames;
    free(path);
    free(folder);
}

static bool run_command(Night *night, Job *job, Error *error) {
    Batch *batch = &night->batch;
    const Options *options = night->call->options;
    Words command = job_command(batch, job, (Errand){options->threads, options->force}),
          words = {0};
    // By this name it is still the same program, even if a new one is built overnight.
    ARRAY_PUSH(words, "/proc/self/exe");
    ARRAY_PUSH(words, "topple");
    for (size_t i = 0; i <= command.count; i++)
        ARRAY_PUSH(words, command.items[i]);
    char *path = batch_path(batch, job->file);
    struct stat before = {0}, after;
    stat(path, &before);
    Listener listener = {night, job};
    bool ok = run_apart(&listener, child_execute, words.items, error) &&
              (stat(path, &after) == 0 || FAIL(error, "%s: it was not written", path));
    if (ok)
        job->status =
            is_same_file(&before, &after) && !listener.has_rendered ? JOB_UP_TO_DATE : JOB_DONE;
    if (ok && job->entry->type == JOB_MOVIE)
        learn_length(batch, job);
    job_repeat_warnings(batch, job, &(Progress){&listener, NULL, add_warning});
    free(path);
    free(words.items);
    free(command.items);
    return ok;
}

bool night_run_job(Night *night, Job *job, Error *error) {
    Batch *batch = &night->batch;
    if (!check_not_stopped(night, error))
        return false;
    night_say(night, "[%zu/%zu] %s", batch->jobs.count - batch_count(batch, JOB_PENDING) + 1,
              batch->jobs.count, job->file);
    double start = clock_seconds();
    Error cause;
    if (!run_command(night, job, &cause)) {
        if (!check_not_stopped(night, error))
            return false;
        fail_job(night, job, &cause);
    }
    job->seconds = clock_seconds() - start;
    night_say(night, "    %s, after %s%s%s", JOB_STATUS_NAMES[job->status],
              duration_format(job->seconds).text, job->error ? ": " : "",
              job->error ? job->error : "");
    // A failure here is left for the last saving to report: the jobs may still succeed.
    if (clock_seconds() > night->saved_at + SAVING_INTERVAL && result_save(batch, &cause))
        night->saved_at = clock_seconds();
    return true;
}

typedef struct {
    const Night *night;
    const Job *job;
    Allowance allowance;
    Cost *cost; // in memory that both processes share
} Stint;

static bool is_wanted(void *context, const char *stage, long done, long total) {
    (void)context, (void)stage, (void)done, (void)total;
    return !console_wants_to_stop();
}

static void pass_on_warning(void *context, WarningKind kind, const char *message) {
    (void)context;
    if (kind != WARNING_NOTE)
        console_say("warning: ", message);
}

static int time_job(const void *context) {
    const Stint *stint = context;
    const ExecContext *outer = stint->night->call->exec;
    Progress progress = {NULL, is_wanted, stint->allowance.is_dry ? NULL : pass_on_warning};
    ExecContext exec = {
        {pool_create(pool_threads(outer->cpu.pool)), outer->cpu.isa}, &progress, outer->forces};
    console_allow_to_stop(1);
    Error error;
    if (estimate_job(&stint->night->batch, stint->job, stint->allowance, &exec, stint->cost,
                     &error))
        return 0;
    console_say("", error.message);
    return 2;
}

bool night_time_job(Night *night, Job *job, Allowance allowance, Error *error) {
    Cost *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memory_require(shared == MAP_FAILED ? NULL : shared);
    night_say(night, "timing %s", job->file);
    Error cause;
    bool ok = run_apart(&(Listener){night, job}, time_job, &(Stint){night, job, allowance, shared},
                        &cause);
    job->cost = ok ? *shared : (Cost){0};
    munmap(shared, sizeof *shared);
    if (!check_not_stopped(night, error))
        return false;
    if (!ok)
        fail_job(night, job, &cause);
    return true;
}
