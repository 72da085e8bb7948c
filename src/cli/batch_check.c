#include "cli/batch_check.h"

#include "cli/console.h"
#include "cli/figure.h"
#include "core/base/file_guard.h"
#include "tools/batch/batch_outputs.h"
#include "tools/batch/job.h"
#include "tools/figure/figure_cache.h"

enum { MAX_MISTAKES_SHOWN = 10 };

// A sweep would give most warnings many times over.
typedef struct {
    const Progress *outer;
    Texts given;
} Sieve;

static void warn_once(void *context, WarningKind kind, const char *message) {
    Sieve *sieve = context;
    size_t before = sieve->given.count;
    texts_add_once(&sieve->given, message);
    if (sieve->given.count > before)
        progress_warn(sieve->outer, kind, "%s", message);
}

static bool check_figure(Night *night, Job *job, const ExecContext *exec, Error *error) {
    Words words = job_command(&night->batch, job, (Errand){.forces = night->call->options->force});
    bool ok =
        figure_check_words((char *const *)(void *)(words.items + 1), exec, &job->is_drawn, error);
    free((void *)words.items);
    return ok;
}

static bool check_inputs(Night *night, Job *job, const ExecContext *exec, Error *error) {
    return job_check(&night->batch, job, exec, error) &&
           (job->entry->type != JOB_FIGURE || check_figure(night, job, exec, error));
}

static bool check_outputs(const Batch *batch, const Job *job, Error *error) {
    char *path = batch_path(batch, job->file);
    bool ok = job_check_outputs(batch, job, error) &&
              (job->entry->type != JOB_FIGURE || file_guard_check(path, figure_is_ours, error));
    free(path);
    return ok;
}

bool batch_check(Night *night, Error *error) {
    Batch *batch = &night->batch;
    Sieve sieve = {night->call->exec->progress};
    ExecContext exec = {night->call->exec->cpu, &(Progress){&sieve, NULL, warn_once}};
    Texts mistakes = {0};
    size_t invalid = 0;
    // Two passes, as no job's output may be another's input.
    for (size_t i = 0, count = batch->jobs.count; i < 2 * count && !console_wants_to_stop(); i++) {
        Job *job = &batch->jobs.items[i % count];
        if (i < count ? check_inputs(night, job, &exec, error)
                      : job->error || check_outputs(batch, job, error))
            continue;
        invalid++;
        job->error = batch_text(batch, "%s", error->message);
        size_t before = mistakes.count;
        if (before < MAX_MISTAKES_SHOWN)
            texts_add_once(&mistakes, error->message);
        if (mistakes.count > before && !job_blame(batch, job, error))
            console_say("", error->message);
    }
    texts_free(&mistakes);
    texts_free(&sieve.given);
    if (console_wants_to_stop())
        return FAIL(error, "interrupted while checking the jobs");
    if (invalid)
        return FAIL(error, "%s: %zu of %zu jobs %s not valid, so none was started",
                    batch->request.path, invalid, batch->jobs.count, invalid == 1 ? "is" : "are");
    return batch_claim_own_files(batch, error);
}
