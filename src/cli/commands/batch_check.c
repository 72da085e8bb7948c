#include "cli/commands/batch_check.h"

#include "cli/commands/batch_flags.h"
#include "cli/commands/figure.h"
#include "cli/console.h"
#include "core/base/file_guard.h"
#include "tools/batch/batch_outputs.h"
#include "tools/batch/job.h"
#include "tools/figure/figure_cache.h"

enum { MAX_ERRORS_SHOWN = 10 };

// A sweep would give most warnings many times over.
typedef struct {
    const Progress *outer;
    TextList reported;
} WarningFilter;

static void warn_once(void *context, WarningKind kind, const char *message) {
    WarningFilter *filter = context;
    size_t before = filter->reported.count;
    text_list_add_unique(&filter->reported, message);
    if (filter->reported.count > before)
        progress_warn(filter->outer, kind, "%s", message);
}

static bool check_figure(BatchRunner *runner, Job *job, const ExecContext *exec, Error *error) {
    StringList args =
        job_command(&runner->batch, job, (JobOptions){.force = runner->options->general.force});
    bool ok = figure_check_args(runner->call->commands, (char *const *)(void *)(args.items + 1),
                                exec, &job->is_up_to_date, error);
    free((void *)args.items);
    return ok;
}

static bool check_inputs(BatchRunner *runner, Job *job, const ExecContext *exec, Error *error) {
    bool is_figure = job->entry->type == JOB_FIGURE;
    return (is_figure || batch_flags_read_job(runner->call->commands, job, error)) &&
           job_check(&runner->batch, job, exec, error) &&
           (!is_figure || check_figure(runner, job, exec, error));
}

static bool check_outputs(const Batch *batch, const Job *job, Error *error) {
    char *path = batch_path(batch, job->file);
    bool ok = job_check_outputs(batch, job, error) &&
              (job->entry->type != JOB_FIGURE || figure_cache_made_table(batch->runs, path) ||
               file_guard_check(path, figure_is_ours, error));
    free(path);
    return ok;
}

bool batch_check(BatchRunner *runner, Error *error) {
    Batch *batch = &runner->batch;
    WarningFilter filter = {runner->call->exec.progress};
    ExecContext exec = {runner->call->exec.cpu, &(Progress){&filter, NULL, warn_once}};
    TextList errors = {0};
    size_t invalid = 0;
    // Two passes, as no job's output may be another's input.
    for (size_t i = 0, count = batch->jobs.count; i < 2 * count && !console_stop_requested(); i++) {
        Job *job = &batch->jobs.items[i < count ? i : i - count];
        if (i < count ? check_inputs(runner, job, &exec, error)
                      : job->error || check_outputs(batch, job, error))
            continue;
        invalid++;
        job->error = batch_text(batch, "%s", error->message);
        size_t before = errors.count;
        if (before < MAX_ERRORS_SHOWN)
            text_list_add_unique(&errors, error->message);
        if (errors.count > before && !job_prefix_error(batch, job, error))
            console_print("", error->message);
    }
    override_audit_finish(batch->request.audit, exec.progress);
    text_list_free(&errors);
    text_list_free(&filter.reported);
    if (console_stop_requested())
        return FAIL(error, "interrupted while checking the jobs");
    if (invalid)
        return FAIL(error, "%s: %zu of %zu jobs %s not valid, so none was started",
                    batch->request.path, invalid, batch->jobs.count, invalid == 1 ? "is" : "are");
    return batch_claim_own_files(batch, error);
}
