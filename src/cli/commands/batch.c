// The `batch` command: runs the jobs here, estimates them, or hands them to a scheduler.
#include "cli/child.h"
#include "cli/commands/batch_check.h"
#include "cli/commands/batch_flags.h"
#include "cli/commands/batch_summary.h"
#include "cli/console.h"
#include "core/base/clock.h"
#include "core/base/path.h"
#include "tools/batch/budget.h"
#include "tools/batch/job.h"
#include "tools/batch/result.h"
#include "tools/batch/slurm.h"

#include <errno.h>
#include <unistd.h>

// Long enough for a job to be told, and to stop.
enum { GRACE_SECONDS = 4 };

static bool check_flags(const BatchOptions *options, Error *error) {
    if (options->dry_run + options->tasks + (options->slurm || options->submit) > 1)
        return FAIL(error, "give only one of --dry-run, --tasks, and --slurm or --submit");
    bool uses_scheduler = options->tasks || options->slurm || options->submit;
    if (options->shards && !uses_scheduler)
        return FAIL(error, "--shards needs --tasks, --slurm or --submit");
    if (options->json && uses_scheduler)
        return FAIL(error, "--json does not apply with --tasks, --slurm or --submit");
    if (uses_scheduler && path_is_stream(options->general.inputs.items[0]))
        return FAIL(error, "%s: the last step reads the batch again, so it must be a file",
                    options->general.inputs.items[0]);
    return options->budget == 0 || !options->source.flags.samples ||
           FAIL(error, "--budget chooses the samples, so leave out --samples");
}

static bool time_jobs(BatchRunner *runner, bool is_dry_run, Error *error) {
    Batch *batch = &runner->batch;
    EstimateLimits common = budget_estimate_limits(batch, is_dry_run);
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        EstimateLimits limits = {common.seconds, budget_is_unassigned(job) ? common.job_seconds : 0,
                                 is_dry_run};
        if (job->status == JOB_PENDING && !batch_runner_time_job(runner, job, limits, error))
            return false;
    }
    return true;
}

static bool save_allocation(BatchRunner *runner, Error *error) {
    const Batch *batch = &runner->batch;
    if (!budget_save(batch, error))
        return false;
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++)
        if (job->is_provisional)
            batch_runner_print(runner, "%d samples for %s", job->flags.samples, job->file);
    batch_runner_print(runner, "the budget is %s: %s is spent, and the rest should take %s",
                       clock_format_duration(batch->budget).text,
                       clock_format_duration(clock_seconds() - batch->started).text,
                       clock_format_duration(estimate_seconds(batch)).text);
    return true;
}

static bool run_jobs(BatchRunner *runner, bool only_figures, Error *error) {
    Batch *batch = &runner->batch;
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        if (job->status != JOB_PENDING || (only_figures && job->entry->type != JOB_FIGURE))
            continue;
        if (!batch_runner_run_job(runner, job, error) ||
            (budget_revise(batch, job, budget_seconds_left(batch)) &&
             !save_allocation(runner, error)))
            return false;
    }
    return true;
}

static bool apply_budget(BatchRunner *runner, Error *error) {
    Batch *batch = &runner->batch;
    return !budget_has_unassigned_jobs(batch) ||
           (time_jobs(runner, false, error) &&
            budget_allocate(batch, budget_seconds_left(batch), error) &&
            save_allocation(runner, error));
}

static bool dry_run(BatchRunner *runner, Error *error) {
    Batch *batch = &runner->batch;
    if (!time_jobs(runner, true, error) ||
        (budget_has_unassigned_jobs(batch) &&
         !budget_allocate(batch, budget_seconds_after_timing(batch), error)))
        return false;
    batch_summary_print_estimate(runner);
    return true;
}

// Figures cannot be timed without being drawn, so under a budget they go first.
static bool run_locally(BatchRunner *runner, Error *error) {
    Batch *batch = &runner->batch;
    if (!batch_runner_begin(runner, error))
        return false;
    bool ok = (!budget_has_unassigned_jobs(batch) || run_jobs(runner, true, error)) &&
              apply_budget(runner, error) && run_jobs(runner, false, error);
    Bytes summary = {0};
    batch_format_counts(batch, &summary);
    batch_runner_log(runner, ok ? (const char *)summary.items : error->message);
    free(summary.items);
    Error ignored;
    ok = result_save(batch, ok ? error : &ignored) && ok;
    if (ok)
        batch_summary_print(runner);
    return ok;
}

static bool print_tasks(BatchRunner *runner, SchedulerOptions scheduler, Error *error) {
    Bytes lines = {0};
    bool ok = task_list_build(&runner->batch, scheduler, &lines, error);
    if (ok)
        fwrite(lines.items, 1, lines.count, stdout);
    free(lines.items);
    return ok;
}

static bool use_slurm(BatchRunner *runner, SchedulerOptions scheduler, Error *error) {
    char *script;
    bool ok = slurm_write_scripts(&runner->batch, scheduler, &script, error), exited_normally;
    if (ok && runner->options->submit) {
        const char *args[] = {"/bin/sh", "sh", script, NULL};
        ok = result_save(&runner->batch, error) &&
             (child_run(&(ChildProcess){child_exec, args}, &exited_normally, error) ||
              FAIL_PREFIXED(error, "%s: cannot submit with sbatch: it ", script));
    } else if (ok) {
        command_announce(runner->call, script);
    }
    free(script);
    return ok;
}

static bool dispatch_jobs(BatchRunner *runner, Error *error) {
    const BatchOptions *options = runner->options;
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return FAIL(error, "cannot find this program's own path: %s", strerror(errno));
    int threads = options->tasks ? 1 : runner->batch.file.slurm.cpus;
    SchedulerOptions scheduler = {program, options->shards,
                                  options->general.threads ? options->general.threads : threads,
                                  options->general.force};
    bool ok = apply_budget(runner, error) &&
              (options->tasks ? print_tasks : use_slurm)(runner, scheduler, error);
    free(program);
    return ok;
}

static bool run_batch(BatchRunner *runner, Error *error) {
    const BatchOptions *options = runner->options;
    Batch *batch = &runner->batch;
    batch->budget = options->budget;
    if (chdir(batch->home) != 0)
        return FAIL(error, "%s: cannot enter this folder: %s", batch->home, strerror(errno));
    bool reallocates = options->general.force && batch->budget > 0;
    bool uses_slurm = options->slurm || options->submit;
    if (!batch_check(runner, error) || (uses_slurm && !slurm_claim_scripts(batch, error)) ||
        (!reallocates && !budget_load(batch, runner->call->exec.progress, error)))
        return false;
    console_set_grace_period(GRACE_SECONDS);
    if (options->dry_run)
        return dry_run(runner, error);
    for (size_t i = 0; options->general.force && i < batch->jobs.count; i++)
        if (!job_remove_cached_runs(batch, &batch->jobs.items[i], error))
            return false;
    return (options->tasks || uses_slurm ? dispatch_jobs : run_locally)(runner, error);
}

static bool execute(Call *call, void *values, Error *error) {
    BatchOptions *options = values;
    OverrideAudit audit = command_audit(&options->source);
    BatchRequest request = {options->general.inputs.items[0],
                            options->general.output,
                            source_options_finish(&options->source),
                            options->source.flags,
                            &audit,
                            batch_flags_parse_scene};
    BatchRunner runner = {.call = call, .options = options};
    bool ok = check_flags(options, error) && batch_open(&runner.batch, &request, error) &&
              run_batch(&runner, error);
    Error ignored;
    ok = batch_runner_end(&runner, ok ? error : &ignored) && ok;
    call->found_difference = batch_count(&runner.batch, JOB_FAILED) > 0;
    batch_close(&runner.batch);
    return ok;
}

static bool parse_budget(const Option *option, const char *text, void *member, Error *error) {
    enum { YEAR = 366 * 86400 };
    (void)option;
    double *seconds = member;
    return (clock_parse_duration(text, seconds) && *seconds <= YEAR) ||
           FAIL(error, "a time of up to a year, such as 8h, 1h30m or 45s");
}

#define AT(member) offsetof(BatchOptions, member)

static const Option BATCH[] = {
    {"--dry-run", NULL, "check the jobs and estimate time and disk; write nothing", NULL,
     AT(dry_run)},
    {"--budget", "TIME", "choose the samples that fill this time, such as 8h", parse_budget,
     AT(budget)},
    {"--tasks", NULL, "print the work as shell commands, for GNU parallel", NULL, AT(tasks)},
    {"--slurm", NULL, "write scripts for a Slurm job array", NULL, AT(slurm)},
    {"--submit", NULL, "write those scripts, and submit them with sbatch", NULL, AT(submit)},
    {"--shards", "N", "tasks for each movie (one for every 100 frames)", option_parse_int,
     AT(shards), .min = 1, .max = 10000},
};
static const OptionTable BATCH_OPTIONS = OPTION_TABLE(BATCH, NULL);

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    LOOK_GROUP(BatchOptions),
    SOURCE_GROUPS(BatchOptions),
    FPS_GROUP(BatchOptions),
    {&BATCH_OPTIONS},
    {&JSON_OPTIONS, offsetof(BatchOptions, json)},
    {&FORCE_OPTIONS},
    {0},
};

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
        "A job's \"type\" may also be \"still\", with a \"frame\", or \"figure\", with a "
        "\"kind\".\n"
        "Its \"options\" are its command's flags, such as {\"color-by\": \"speed\"}.",
    .example = "topple batch jobs.json --budget 8h",
    .inputs = INPUTS_ONE,
    .options_size = sizeof(BatchOptions),
    .groups = GROUPS,
    .execute = execute,
};
