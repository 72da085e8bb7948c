#include "tools/batch/budget.h"

#include "core/base/clock.h"
#include "core/base/output_file.h"
#include "core/base/text_decode.h"
#include "scene/schema/schema_macros.h"

#include <unistd.h>

// Low sample counts make coarse steps. Rather than leave the first fraction of a budget unused, a
// step may exceed it by the second.
#define MAX_IDLE_FRACTION 0.08
#define MAX_EXCESS_FRACTION 0.07

// Fractions of the budget: how far the predicted end may drift before the samples are chosen again,
// and how much the timing of a few frames counts for against a finished job.
#define DRIFT_TOLERANCE 0.04
#define TIMING_WEIGHT 0.1

// Seconds spent timing each job's frames: in a dry run, and at most.
#define DRY_RUN_TIMING_SECONDS 1.0
#define MAX_TIMING_SECONDS 60.0

// Fractions of the budget: for timing the jobs, and in reserve in case they are underestimated.
#define TIMING_FRACTION 0.1
#define RESERVE_FRACTION 0.02

typedef struct {
    const char *file, *fingerprint;
    int samples;
} SampleAllocation;

typedef struct {
    int version;
    double seconds;
    LIST(SampleAllocation) jobs;
} BudgetFile;

// clang-format off
#define OWNER SampleAllocation
static const Field ALLOCATION_FIELDS[] = {
    {KEY("output", PATH, file, REQUIRED, "the job's output")},
    {KEY("samples", INTEGER, samples, REQUIRED, "rays for each pixel"), RANGE(1, MAX_SAMPLES)},
    {KEY("fingerprint", NAME, fingerprint, REQUIRED, "of the job that was timed")},
};
static const FieldTable ALLOCATION_TABLE = TABLE(ALLOCATION_FIELDS, NULL, .samples = 1);
#undef OWNER

#define OWNER BudgetFile
static const Field BUDGET_FIELDS[] = {
    {KEY("version", INTEGER, version, 0, "the format that this topple reads"), RANGE(1, 1)},
    {KEY("seconds", NUMBER, seconds, REQUIRED, "the budget"), RANGE(0, 1e300)},
    {KEY("jobs", LIST, jobs, REQUIRED, "what was chosen"), .table = &ALLOCATION_TABLE},
};
static const FieldTable BUDGET_TABLE = TABLE(BUDGET_FIELDS, NULL, .version = 1);
// clang-format on

static bool read_budget_file(const char *path, BudgetFile *saved, Arena *arena, Error *error) {
    Bytes text = {0};
    cJSON *tree = NULL;
    bool ok =
        text_read_file(path, MAX_SCENE_BYTES, &text, error) &&
        json_parse((char *)text.items, path, &tree, error) &&
        (cJSON_IsObject(tree) || FAIL(error, "%s: expected an object", path)) &&
        fields_read(&BUDGET_TABLE, &(JsonLocation){.node = tree, .key = path}, saved, arena, error);
    cJSON_Delete(tree);
    free(text.items);
    return ok || FAIL_PREFIXED(error, "remove the budget's record to choose again: ");
}

static bool restore_job(const Batch *batch, const BudgetFile *saved, Job *job) {
    for (size_t i = 0; budget_is_unassigned(job) && i < saved->jobs.count; i++) {
        const SampleAllocation *allocation = &saved->jobs.items[i];
        if (strcmp(allocation->file, job->file) == 0 &&
            (batch->budget == 0 ||
             strcmp(allocation->fingerprint, hash_to_text(job->fingerprint).text) == 0)) {
            job->flags.samples = allocation->samples;
            return true;
        }
    }
    return false;
}

static void restore_jobs(Batch *batch, const BudgetFile *saved, const char *path,
                         const Progress *progress) {
    if (batch->budget > saved->seconds) {
        progress_note(progress, "the budget was %s before, so the samples are chosen again",
                      clock_format_duration(saved->seconds).text);
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < batch->jobs.count; i++)
        kept += restore_job(batch, saved, &batch->jobs.items[i]);
    if (kept)
        progress_note(progress,
                      "%s: keeping the samples that a budget of %s gave %zu job%s; remove this "
                      "file to choose again",
                      path, clock_format_duration(saved->seconds).text, kept, kept == 1 ? "" : "s");
}

bool budget_load(Batch *batch, const Progress *progress, Error *error) {
    char *path = batch_path(batch, BATCH_BUDGET);
    BudgetFile saved;
    bool exists = access(path, F_OK) == 0;
    bool ok = !exists || read_budget_file(path, &saved, &batch->arena, error);
    if (exists && ok)
        restore_jobs(batch, &saved, path, progress);
    free(path);
    return ok;
}

static size_t count_unassigned(const Batch *batch) {
    size_t count = 0;
    for (size_t i = 0; i < batch->jobs.count; i++)
        count += budget_is_unassigned(&batch->jobs.items[i]);
    return count;
}

bool budget_has_unassigned_jobs(const Batch *batch) {
    return batch->budget > 0 && count_unassigned(batch);
}

double budget_seconds_left(const Batch *batch) {
    return batch->budget * (1 - RESERVE_FRACTION) - (clock_seconds() - batch->started);
}

double budget_seconds_after_timing(const Batch *batch) {
    double timing =
        fmin(TIMING_FRACTION * batch->budget, MAX_TIMING_SECONDS * (double)batch->jobs.count);
    return batch->budget * (1 - RESERVE_FRACTION) - timing;
}

EstimateLimits budget_estimate_limits(const Batch *batch, bool is_dry_run) {
    double per_job = TIMING_FRACTION * batch->budget / (double)batch_count(batch, JOB_PENDING);
    return (EstimateLimits){is_dry_run ? DRY_RUN_TIMING_SECONDS : fmin(per_job, MAX_TIMING_SECONDS),
                            batch->budget / fmax((double)count_unassigned(batch), 1), is_dry_run};
}

// One of the jobs whose samples are being chosen.
typedef struct {
    Job *job;
} AdjustableJob;

static double assign_samples(const AdjustableJob *adjustable, size_t count, const Batch *batch,
                             int level) {
    for (size_t i = 0; i < count; i++) {
        int side = (int)sqrt(level);
        adjustable[i].job->flags.samples =
            adjustable[i].job->mode == MODE_PHONG ? side * side : level;
    }
    return estimate_seconds(batch);
}

// Round robin: the remainder goes one step at a time to each job whose next step it covers.
static void distribute_remainder(const AdjustableJob *adjustable, size_t count, double spare) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < count; i++) {
            Job *job = adjustable[i].job;
            int now = job->flags.samples, next = effective_samples(job->mode, now + 1);
            double extra = job_cost_seconds(&job->cost, next) - job_cost_seconds(&job->cost, now);
            if (next > MAX_SAMPLES || extra > spare)
                continue;
            job->flags.samples = next;
            spare -= extra;
            changed = true;
        }
    }
}

bool budget_allocate(Batch *batch, double seconds, Error *error) {
    AdjustableJob *adjustable = memory_new(batch->jobs.count, sizeof *adjustable);
    size_t count = 0;
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++)
        if ((budget_is_unassigned(job) || job->is_provisional) && job->cost.is_known)
            adjustable[count++].job = job;
    for (size_t i = 0; i < count; i++)
        adjustable[i].job->is_provisional = true;
    double min_seconds = assign_samples(adjustable, count, batch, 1);
    int fits = 1;
    for (int too_many = MAX_SAMPLES + 1; too_many - fits > 1;) {
        int level = (fits + too_many) / 2;
        *(assign_samples(adjustable, count, batch, level) <= seconds ? &fits : &too_many) = level;
    }
    distribute_remainder(adjustable, count,
                         seconds - assign_samples(adjustable, count, batch, fits));
    double spare = seconds - estimate_seconds(batch);
    if (spare > MAX_IDLE_FRACTION * batch->budget)
        distribute_remainder(adjustable, count, spare + MAX_EXCESS_FRACTION * batch->budget);
    free(adjustable);
    return !count || min_seconds <= seconds ||
           FAIL(error,
                "a budget of %s is too small: even at 1 sample, the batch needs about %s. Allow "
                "more, or lower the size or the frame rate",
                clock_format_duration(batch->budget).text,
                clock_format_duration(ceil(batch->budget - seconds + min_seconds)).text);
}

bool budget_revise(Batch *batch, Job *finished, double seconds) {
    double weight = TIMING_WEIGHT * batch->budget;
    double expected =
        job_cost_seconds(&finished->cost, effective_samples(finished->mode, job_samples(finished)));
    double time_scale = finished->status == JOB_DONE && finished->is_provisional
                            ? (finished->seconds + weight) / (expected + weight)
                            : 1;
    finished->cost = (JobCost){0};
    finished->is_provisional = false;
    bool has_provisional = false;
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        job->cost.frame_base *= time_scale;
        job->cost.frame_slope *= time_scale;
        has_provisional |= job->is_provisional;
    }
    double needed = estimate_seconds(batch);
    if (!has_provisional || fabs(needed - seconds) <= DRIFT_TOLERANCE * batch->budget)
        return false;
    // A small last job is not starved to make up for the large ones before it.
    Error too_late; // then each has 1 sample, which is all that can be done
    budget_allocate(batch, fmax(seconds, needed / 2), &too_late);
    return true;
}

bool budget_save(const Batch *batch, Error *error) {
    cJSON *saved = cJSON_CreateObject();
    cJSON_AddNumberToObject(saved, "version", 1);
    cJSON_AddNumberToObject(saved, "seconds", batch->budget);
    cJSON *jobs = cJSON_AddArrayToObject(saved, "jobs");
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        if (job->has_fixed_samples || !job->flags.samples)
            continue;
        cJSON *item = json_append_object(jobs);
        json_add_string(item, "output", job->file);
        cJSON_AddNumberToObject(item, "samples", job->flags.samples);
        json_add_string(item, "fingerprint", hash_to_text(job->fingerprint).text);
    }
    Bytes text = {0};
    json_print_and_delete(saved, JSON_INDENTED, &text);
    text_append(&text, "\n");
    char *path = batch_path(batch, BATCH_BUDGET);
    bool ok = output_file_save(path, text.items, text.count, error);
    free(path);
    free(text.items);
    return ok;
}
