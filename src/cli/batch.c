#include "cli/batch_check.h"
#include "cli/batch_summary.h"
#include "cli/child.h"
#include "cli/console.h"
#include "core/base/clock.h"
#include "core/base/path.h"
#include "tools/batch/budget.h"
#include "tools/batch/job.h"
#include "tools/batch/result.h"
#include "tools/batch/schedulers.h"

#include <errno.h>
#include <unistd.h>

// Seconds for timing each job's frames, in a dry run and at most.
#define DRY_TIMING 1.0
#define LONGEST_TIMING 60.0

// Shares of a budget: for timing the jobs, and held back in case they were timed too kindly.
#define TIMING_SHARE 0.1
#define RESERVE_SHARE 0.02

// Long enough for a job to be told, and to stop.
enum { STOPPING_SECONDS = 4 };

static bool check_flags(const Options *options, Error *error) {
    const BatchOptions *flags = &options->batch;
    if (flags->dry_run + flags->tasks + (flags->slurm || flags->submit) > 1)
        return FAIL(error, "give only one of --dry-run, --tasks, and --slurm or --submit");
    bool dispatches = flags->tasks || flags->slurm || flags->submit;
    if (flags->shards && !dispatches)
        return FAIL(error, "--shards needs --tasks, --slurm or --submit");
    if (options->json && dispatches)
        return FAIL(error, "--json does not apply with --tasks, --slurm or --submit");
    if (dispatches && path_is_stream(options->input))
        return FAIL(error, "%s: the last step reads the batch again, so it must be a file",
                    options->input);
    return flags->budget == 0 || !options->flags.samples ||
           FAIL(error, "--budget chooses the samples, so leave out --samples");
}

static size_t count_open(const Batch *batch) {
    size_t count = 0;
    for (size_t i = 0; i < batch->jobs.count; i++)
        count += budget_is_open(&batch->jobs.items[i]);
    return count;
}

static bool time_jobs(Night *night, bool is_dry, Error *error) {
    Batch *batch = &night->batch;
    double each = TIMING_SHARE * batch->budget / (double)batch_count(batch, JOB_PENDING);
    double share = batch->budget / fmax((double)count_open(batch), 1);
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        Allowance allowance = {is_dry ? DRY_TIMING : fmin(each, LONGEST_TIMING),
                               budget_is_open(job) ? share : 0, is_dry};
        if (job->status == JOB_PENDING && !night_time_job(night, job, allowance, error))
            return false;
    }
    return true;
}

static double seconds_left(const Batch *batch) {
    return batch->budget * (1 - RESERVE_SHARE) - (clock_seconds() - batch->started);
}

static bool record_choices(Night *night, Error *error) {
    const Batch *batch = &night->batch;
    if (!budget_record(batch, error))
        return false;
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++)
        if (job->is_provisional)
            night_say(night, "%d samples for %s", job->flags.samples, job->file);
    night_say(night, "the budget is %s: %s is spent, and the rest should take %s",
              duration_format(batch->budget).text,
              duration_format(clock_seconds() - batch->started).text,
              duration_format(estimate_seconds(batch)).text);
    return true;
}

static bool run_jobs(Night *night, bool only_figures, Error *error) {
    Batch *batch = &night->batch;
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        if (job->status != JOB_PENDING || (only_figures && job->entry->type != JOB_FIGURE))
            continue;
        if (!night_run_job(night, job, error) ||
            (budget_revise(batch, job, seconds_left(batch)) && !record_choices(night, error)))
            return false;
    }
    return true;
}

static bool has_choices(const Batch *batch) { return batch->budget > 0 && count_open(batch); }

static bool meet_budget(Night *night, Error *error) {
    Batch *batch = &night->batch;
    return !has_choices(batch) ||
           (time_jobs(night, false, error) && budget_choose(batch, seconds_left(batch), error) &&
            record_choices(night, error));
}

static bool dry_run(Night *night, Error *error) {
    Batch *batch = &night->batch;
    double timing = fmin(TIMING_SHARE * batch->budget, LONGEST_TIMING * (double)batch->jobs.count);
    if (!time_jobs(night, true, error) ||
        (has_choices(batch) &&
         !budget_choose(batch, batch->budget * (1 - RESERVE_SHARE) - timing, error)))
        return false;
    batch_print_estimate(night);
    return true;
}

// Figures cannot be timed without being drawn, so under a budget they go first.
static bool run_here(Night *night, Error *error) {
    Batch *batch = &night->batch;
    if (!night_begin(night, error))
        return false;
    bool ok = (!has_choices(batch) || run_jobs(night, true, error)) && meet_budget(night, error) &&
              run_jobs(night, false, error);
    Bytes tally = {0};
    result_tally(batch, &tally);
    night_log(night, ok ? (const char *)tally.items : error->message);
    free(tally.items);
    Error later;
    ok = result_save(batch, ok ? error : &later) && ok;
    if (ok)
        batch_print_summary(night);
    return ok;
}

static bool print_tasks(Night *night, Dispatch dispatch, Error *error) {
    Bytes lines = {0};
    bool ok = scripts_list_tasks(&night->batch, dispatch, &lines, error);
    if (ok)
        fwrite(lines.items, 1, lines.count, stdout);
    free(lines.items);
    return ok;
}

static bool use_slurm(Night *night, Dispatch dispatch, Error *error) {
    char *script;
    bool ok = scripts_write_slurm(&night->batch, dispatch, &script, error), has_spoken;
    if (ok && night->call->options->batch.submit) {
        const char *words[] = {"/bin/sh", "sh", script, NULL};
        ok = result_save(&night->batch, error) &&
             (child_run(&(Child){child_execute, words}, &has_spoken, error) ||
              FAIL_WITHIN(error, "%s: cannot submit with sbatch: it ", script));
    } else if (ok) {
        command_announce(night->call, script);
    }
    free(script);
    return ok;
}

static bool dispatch_jobs(Night *night, Error *error) {
    const Options *options = night->call->options;
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return FAIL(error, "cannot find this program's own path: %s", strerror(errno));
    int threads = options->batch.tasks ? 1 : night->batch.file.slurm.cpus;
    Dispatch dispatch = {program, options->batch.shards,
                         options->threads ? options->threads : threads, options->force};
    bool ok = meet_budget(night, error) &&
              (options->batch.tasks ? print_tasks : use_slurm)(night, dispatch, error);
    free(program);
    return ok;
}

static bool carry_out(Night *night, Error *error) {
    const Options *options = night->call->options;
    Batch *batch = &night->batch;
    batch->budget = options->batch.budget;
    if (chdir(batch->home) != 0)
        return FAIL(error, "%s: cannot enter this folder: %s", batch->home, strerror(errno));
    bool chooses_anew = options->force && batch->budget > 0;
    bool uses_slurm = options->batch.slurm || options->batch.submit;
    if (!batch_check(night, error) || (uses_slurm && !scripts_claim_slurm(batch, error)) ||
        (!chooses_anew && !budget_recall(batch, night->call->exec->progress, error)))
        return false;
    console_allow_to_stop(STOPPING_SECONDS);
    if (options->batch.dry_run)
        return dry_run(night, error);
    for (size_t i = 0; options->force && i < batch->jobs.count; i++)
        if (!job_forget_runs(batch, &batch->jobs.items[i], error))
            return false;
    return (options->batch.tasks || uses_slurm ? dispatch_jobs : run_here)(night, error);
}

static bool run(const Call *call, Error *error) {
    const Options *options = call->options;
    BatchRequest request = {options->input,
                            options->output,
                            {options->overrides.items, options->overrides.count},
                            options->flags};
    Night night = {.call = call};
    bool ok = check_flags(options, error) && batch_open(&night.batch, &request, error) &&
              carry_out(&night, error);
    Error later;
    ok = night_end(&night, ok ? error : &later) && ok;
    *call->found_difference = batch_count(&night.batch, JOB_FAILED) > 0;
    batch_close(&night.batch);
    return ok;
}

const Command BATCH_COMMAND = {
    .name = "batch",
    .summary = "make many movies, stills and figures, with sweeps",
    .usage = "JOBS.json [-o out/NAME]",
    .description =
        "Checks every job, then does what is not up to date, and leaves gallery.html,\n"
        "result.json and batch.log beside the outputs. The exit status is 1 if a job failed.\n"
        "This file makes six movies from three simulations:\n\n"
        "  {\"jobs\": [{\"input\": \"ball.json\", \"size\": \"640x360\", \"sweep\": {\n"
        "    \"bodies.ball.material.restitution\": [0.2, 0.5, 0.8],\n"
        "    \"camera.fov\": {\"near\": 25, \"wide\": 60}}}]}\n\n"
        "A job's \"type\" may also be \"still\", with a \"frame\", or \"figure\", with a \"kind\".",
    .example = "topple batch jobs.json --budget 8h",
    .takes = TAKES_OUTPUT | TAKES_SET | TAKES_LOOK | TAKES_FPS | TAKES_JSON | TAKES_BATCH,
    .reads = READS_FOLDER,
    .run = run,
};
