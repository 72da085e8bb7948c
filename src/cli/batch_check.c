#include "cli/batch_check.h"

#include "cli/console.h"
#include "cli/figure.h"
#include "tools/batch/job.h"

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

bool batch_check(Night *night, Error *error) {
    Batch *batch = &night->batch;
    Sieve sieve = {night->call->exec->progress};
    ExecContext exec = {night->call->exec->cpu, &(Progress){&sieve, NULL, warn_once}};
    Texts mistakes = {0};
    size_t invalid = 0;
    for (size_t i = 0; i < batch->jobs.count && !console_wants_to_stop(); i++) {
        Job *job = &batch->jobs.items[i];
        if (job_check(batch, job, &exec, error) &&
            (job->entry->type != JOB_FIGURE || check_figure(night, job, &exec, error)))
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
    return !invalid ||
           FAIL(error, "%s: %zu of %zu jobs %s not valid, so none was started", batch->request.path,
                invalid, batch->jobs.count, invalid == 1 ? "is" : "are");
}
