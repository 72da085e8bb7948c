#include "cli/commands/batch_runner.h"

#include "cli/child.h"
#include "cli/console.h"
#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/output_file.h"
#include "tools/batch/job.h"
#include "tools/batch/result.h"

#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SAVE_INTERVAL 5.0 // s

void batch_runner_log(BatchRunner *runner, const char *line) {
    if (!runner->log)
        return;
    char stamp[32];
    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &parts));
    fprintf(runner->log, "%s %s\n", stamp, line);
    fflush(runner->log);
}

void batch_runner_print(BatchRunner *runner, const char *format, ...) {
    Error formatted;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    Bytes line = {0};
    escape_plain(&line, formatted.message);
    batch_runner_log(runner, (const char *)line.items);
    if (!runner->options->general.quiet)
        fprintf(stderr, "%s\n", (const char *)line.items);
    free(line.items);
}

bool batch_runner_begin(BatchRunner *runner, Error *error) {
    const Batch *batch = &runner->batch;
    char *path = batch_path(batch, BATCH_LOG);
    bool ok = result_save(batch, error);
    if (ok) {
        output_file_remove_stale(path);
        ok = output_file_open_log(path, &runner->log, error);
    }
    free(path);
    runner->saved_at = clock_seconds();
    if (ok)
        batch_runner_print(runner, "%s: %zu job%s, into %s", batch->request.path, batch->jobs.count,
                           batch->jobs.count == 1 ? "" : "s", batch->folder);
    return ok;
}

bool batch_runner_end(BatchRunner *runner, Error *error) {
    if (!runner->log)
        return true;
    bool has_failed = ferror(runner->log);
    has_failed |= fclose(runner->log) != 0;
    runner->log = NULL;
    return !has_failed ||
           FAIL(error, "%s/" BATCH_LOG ": cannot write all of the log", runner->batch.folder);
}

typedef struct {
    BatchRunner *runner;
    Job *job;
    Error last_error; // a command's error is the last line that it prints
    bool has_rendered;
} JobOutput;

static bool skip_prefix(const char **text, const char *start) {
    bool found = strncmp(*text, start, strlen(start)) == 0;
    *text += found ? strlen(start) : 0;
    return found;
}

static void add_warning(void *context, WarningKind kind, const char *message) {
    (void)kind;
    JobOutput *output = context;
    job_add_warning(&output->runner->batch, output->job, message);
}

static void handle_line(void *context, const char *line) {
    JobOutput *output = context;
    bool is_own = skip_prefix(&line, "topple: ");
    batch_runner_print(output->runner, "    %s", line);
    output->has_rendered |= strncmp(line, "rendering", strlen("rendering")) == 0;
    if (is_own && skip_prefix(&line, "warning: "))
        add_warning(output, WARNING_ORDINARY, line);
    else
        error_set(&output->last_error, "%s", is_own ? line : "");
}

static bool run_in_child(JobOutput *output, int (*run)(const void *), const void *context,
                         Error *error) {
    bool exited_normally,
        ok = child_run(&(ChildProcess){run, context, handle_line, output}, &exited_normally, error);
    if (!ok && exited_normally && *output->last_error.message)
        *error = output->last_error;
    return ok;
}

static bool check_not_stopped(const BatchRunner *runner, Error *error) {
    const Batch *batch = &runner->batch;
    return !console_stop_requested() ||
           FAIL(error, "interrupted, with %zu of %zu jobs left; run the same command to go on",
                batch_count(batch, JOB_PENDING), batch->jobs.count);
}

// Outputs are replaced and never edited, so any work on one makes it another file.
static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_ino == b->st_ino && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static bool run_command(BatchRunner *runner, Job *job, Error *error) {
    Batch *batch = &runner->batch;
    const BatchOptions *options = runner->options;
    StringList command = job_command(
                   batch, job, (JobOptions){options->general.threads, options->general.force}),
               args = {0};
    // By this name it is still the same program, even if a new one is built overnight.
    ARRAY_PUSH(args, "/proc/self/exe");
    ARRAY_PUSH(args, "topple");
    for (size_t i = 0; i <= command.count; i++)
        ARRAY_PUSH(args, command.items[i]);
    char *path = batch_path(batch, job->file);
    struct stat before = {0}, after;
    stat(path, &before);
    JobOutput output = {runner, job};
    bool ok = run_in_child(&output, child_exec, args.items, error) &&
              (stat(path, &after) == 0 || FAIL(error, "%s: it was not written", path));
    if (ok)
        job->status =
            is_unchanged(&before, &after) && !output.has_rendered ? JOB_UP_TO_DATE : JOB_DONE;
    if (ok && job->entry->type == JOB_MOVIE)
        job_read_frame_count(batch, job);
    if (ok && job->frame == FRAME_UNKNOWN)
        job_read_frame_number(batch, job);
    job_repeat_warnings(batch, job, &(Progress){&output, NULL, add_warning});
    free(path);
    free(args.items);
    free(command.items);
    return ok;
}

bool batch_runner_run_job(BatchRunner *runner, Job *job, Error *error) {
    Batch *batch = &runner->batch;
    if (!check_not_stopped(runner, error))
        return false;
    batch_runner_print(runner, "[%zu/%zu] %s",
                       batch->jobs.count - batch_count(batch, JOB_PENDING) + 1, batch->jobs.count,
                       job->file);
    double start = clock_seconds();
    Error cause;
    if (!run_command(runner, job, &cause)) {
        if (!check_not_stopped(runner, error))
            return false;
        job_fail(batch, job, &cause);
    }
    job->seconds = clock_seconds() - start;
    batch_runner_print(runner, "    %s, after %s%s%s", JOB_STATUS_NAMES[job->status],
                       clock_format_duration(job->seconds).text, job->error ? ": " : "",
                       job->error ? job->error : "");
    // A failure here is left for the last saving to report: the jobs may still succeed.
    if (clock_seconds() > runner->saved_at + SAVE_INTERVAL && result_save(batch, &cause))
        runner->saved_at = clock_seconds();
    return true;
}

typedef struct {
    const BatchRunner *runner;
    const Job *job;
    EstimateLimits limits;
    JobCost *cost; // in memory that both processes share
} TimingTask;

static bool should_continue(void *context, const char *stage, long done, long total) {
    (void)context, (void)stage, (void)done, (void)total;
    return !console_stop_requested();
}

static void forward_warning(void *context, WarningKind kind, const char *message) {
    (void)context;
    if (kind != WARNING_NOTE)
        console_print("warning: ", message);
}

static int time_job(const void *context) {
    const TimingTask *task = context;
    const ExecContext *outer = &task->runner->call->exec;
    Progress progress = {NULL, should_continue, task->limits.is_dry_run ? NULL : forward_warning};
    ExecContext exec = {
        {pool_create(pool_threads(outer->cpu.pool)), outer->cpu.isa}, &progress, outer->force};
    console_set_grace_period(1);
    Error error;
    if (estimate_job(&task->runner->batch, task->job, task->limits, &exec, task->cost, &error))
        return 0;
    console_print("", error.message);
    return 2;
}

bool batch_runner_time_job(BatchRunner *runner, Job *job, EstimateLimits limits, Error *error) {
    JobCost *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    memory_require(shared == MAP_FAILED ? NULL : shared);
    batch_runner_print(runner, "timing %s", job->file);
    Error cause;
    bool ok = run_in_child(&(JobOutput){runner, job}, time_job,
                           &(TimingTask){runner, job, limits, shared}, &cause);
    job->cost = ok ? *shared : (JobCost){0};
    munmap(shared, sizeof *shared);
    if (!check_not_stopped(runner, error))
        return false;
    if (!ok)
        job_fail(&runner->batch, job, &cause);
    return true;
}
