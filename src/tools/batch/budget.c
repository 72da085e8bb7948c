#include "tools/batch/budget.h"

#include "core/base/clock.h"
#include "core/base/output_file.h"
#include "core/base/text_decode.h"
#include "scene/schema_macros.h"
#include "tools/batch/estimate.h"

#include <unistd.h>

// Few samples make coarse steps. Rather than leave this much of a budget unused, a step may go
// over it by so much.
#define MAX_IDLE_SHARE 0.08
#define MAX_EXCESS_SHARE 0.07

// Shares of a budget: how far off its end may look before the samples are chosen again, and how
// much the timing of a few frames counts for against a finished job.
#define TOLERATED_DRIFT 0.04
#define TIMING_WEIGHT 0.1

typedef struct {
    const char *file, *fingerprint;
    int samples;
} Choice;

typedef struct {
    int version;
    double seconds;
    LIST(Choice) jobs;
} Record;

// clang-format off
#define OWNER Choice
static const Field CHOICE_FIELDS[] = {
    {KEY("output", PATH, file, REQUIRED, "the job's output")},
    {KEY("samples", INTEGER, samples, REQUIRED, "rays for each pixel"), RANGE(1, MAX_SAMPLES)},
    {KEY("fingerprint", NAME, fingerprint, REQUIRED, "of the job that was timed")},
};
static const Table CHOICE_TABLE = TABLE(CHOICE_FIELDS, NULL, .samples = 1);
#undef OWNER

#define OWNER Record
static const Field RECORD_FIELDS[] = {
    {KEY("version", INTEGER, version, 0, "the format that this topple reads"), RANGE(1, 1)},
    {KEY("seconds", NUMBER, seconds, REQUIRED, "the budget"), RANGE(0, 1e300)},
    {KEY("jobs", LIST, jobs, REQUIRED, "what was chosen"), .table = &CHOICE_TABLE},
};
static const Table RECORD_TABLE = TABLE(RECORD_FIELDS, NULL, .version = 1);
// clang-format on

static bool read_record(const char *path, Record *record, Arena *arena, Error *error) {
    Bytes text = {0};
    cJSON *tree = NULL;
    bool ok = text_read_file(path, MAX_SCENE_BYTES, &text, error) &&
              json_parse((char *)text.items, path, &tree, error) &&
              (cJSON_IsObject(tree) || FAIL(error, "%s: expected an object", path)) &&
              fields_read(&RECORD_TABLE, &(Place){.node = tree, .key = path}, record, arena, error);
    cJSON_Delete(tree);
    free(text.items);
    return ok || FAIL_WITHIN(error, "remove the budget's record to choose again: ");
}

static bool recall_job(const Batch *batch, const Record *record, Job *job) {
    for (size_t i = 0; budget_is_open(job) && i < record->jobs.count; i++) {
        const Choice *choice = &record->jobs.items[i];
        if (strcmp(choice->file, job->file) == 0 &&
            (batch->budget == 0 ||
             strcmp(choice->fingerprint, hash_to_text(job->fingerprint).text) == 0)) {
            job->flags.samples = choice->samples;
            return true;
        }
    }
    return false;
}

static void recall(Batch *batch, const Record *record, const char *path, const Progress *progress) {
    if (batch->budget > record->seconds) {
        progress_note(progress, "the budget was %s before, so the samples are chosen again",
                      duration_format(record->seconds).text);
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < batch->jobs.count; i++)
        kept += recall_job(batch, record, &batch->jobs.items[i]);
    if (kept)
        progress_note(progress,
                      "%s: keeping the samples that a budget of %s gave %zu job%s; remove this "
                      "file to choose again",
                      path, duration_format(record->seconds).text, kept, kept == 1 ? "" : "s");
}

bool budget_recall(Batch *batch, const Progress *progress, Error *error) {
    char *path = batch_path(batch, BATCH_BUDGET);
    Record record;
    bool exists = access(path, F_OK) == 0;
    bool ok = !exists || read_record(path, &record, &batch->arena, error);
    if (exists && ok)
        recall(batch, &record, path, progress);
    free(path);
    return ok;
}

// One of the jobs whose samples are being chosen.
typedef struct {
    Job *job;
} Open;

static double give(const Open *open, size_t count, const Batch *batch, int level) {
    for (size_t i = 0; i < count; i++) {
        int side = (int)sqrt(level);
        open[i].job->flags.samples = open[i].job->mode == MODE_PHONG ? side * side : level;
    }
    return estimate_seconds(batch);
}

// What is left over goes one step at a time to each job that it suffices for.
static void share_remainder(const Open *open, size_t count, double spare) {
    for (bool has_given = true; has_given;) {
        has_given = false;
        for (size_t i = 0; i < count; i++) {
            Job *job = open[i].job;
            int now = job->flags.samples, next = samples_in_effect(job->mode, now + 1);
            double extra = cost_seconds(&job->cost, next) - cost_seconds(&job->cost, now);
            if (next > MAX_SAMPLES || extra > spare)
                continue;
            job->flags.samples = next;
            spare -= extra;
            has_given = true;
        }
    }
}

bool budget_choose(Batch *batch, double seconds, Error *error) {
    Open *open = memory_new(batch->jobs.count, sizeof *open);
    size_t count = 0;
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++)
        if ((budget_is_open(job) || job->is_provisional) && job->cost.is_known)
            open[count++].job = job;
    for (size_t i = 0; i < count; i++)
        open[i].job->is_provisional = true;
    double least = give(open, count, batch, 1);
    int fits = 1;
    for (int too_many = MAX_SAMPLES + 1; too_many - fits > 1;) {
        int level = (fits + too_many) / 2;
        *(give(open, count, batch, level) <= seconds ? &fits : &too_many) = level;
    }
    share_remainder(open, count, seconds - give(open, count, batch, fits));
    double spare = seconds - estimate_seconds(batch);
    if (spare > MAX_IDLE_SHARE * batch->budget)
        share_remainder(open, count, spare + MAX_EXCESS_SHARE * batch->budget);
    free(open);
    return !count || least <= seconds ||
           FAIL(error,
                "a budget of %s is too small: even at 1 sample, the batch needs about %s. Allow "
                "more, or lower the size or the frame rate",
                duration_format(batch->budget).text,
                duration_format(ceil(batch->budget - seconds + least)).text);
}

bool budget_revise(Batch *batch, Job *finished, double seconds) {
    double weight = TIMING_WEIGHT * batch->budget;
    double expected =
        cost_seconds(&finished->cost, samples_in_effect(finished->mode, job_samples(finished)));
    double pace = finished->status == JOB_DONE && finished->is_provisional
                      ? (finished->seconds + weight) / (expected + weight)
                      : 1;
    finished->cost = (Cost){0};
    finished->is_provisional = false;
    bool has_choices = false;
    for (Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        job->cost.frame_base *= pace;
        job->cost.frame_slope *= pace;
        has_choices |= job->is_provisional;
    }
    double needed = estimate_seconds(batch);
    if (!has_choices || fabs(needed - seconds) <= TOLERATED_DRIFT * batch->budget)
        return false;
    // A small last job is not ruined to make up for the large ones before it.
    Error too_late; // then each has 1 sample, which is all that can be done
    budget_choose(batch, fmax(seconds, needed / 2), &too_late);
    return true;
}

bool budget_record(const Batch *batch, Error *error) {
    cJSON *record = cJSON_CreateObject();
    cJSON_AddNumberToObject(record, "version", 1);
    cJSON_AddNumberToObject(record, "seconds", batch->budget);
    cJSON *jobs = cJSON_AddArrayToObject(record, "jobs");
    for (const Job *job = batch->jobs.items; job < batch->jobs.items + batch->jobs.count; job++) {
        if (job->fixes_samples || !job->flags.samples)
            continue;
        cJSON *item = json_append_object(jobs);
        json_add_string(item, "output", job->file);
        cJSON_AddNumberToObject(item, "samples", job->flags.samples);
        json_add_string(item, "fingerprint", hash_to_text(job->fingerprint).text);
    }
    Bytes text = {0};
    json_print_and_delete(record, JSON_INDENTED, &text);
    text_append(&text, "\n");
    char *path = batch_path(batch, BATCH_BUDGET);
    bool ok = output_file_save(path, text.items, text.count, error);
    free(path);
    free(text.items);
    return ok;
}
