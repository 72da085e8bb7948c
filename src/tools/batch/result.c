#include "tools/batch/result.h"

#include "core/base/checksum_comment.h"
#include "core/base/clock.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "io/json/json.h"
#include "run/run_cache.h"
#include "tools/batch/estimate.h"
#include "tools/batch/gallery.h"

#include <unistd.h>

static void add_seconds(cJSON *object, double seconds) {
    cJSON_AddNumberToObject(object, "seconds", round(100 * seconds) / 100);
}

static void add_render_settings(cJSON *object, const Batch *batch, const Job *job) {
    bool is_movie = job->entry->type == JOB_MOVIE;
    cJSON_AddNumberToObject(object, "frames",
                            !is_movie     ? 1
                            : job->frames ? (double)job->frames
                                          : NAN);
    cJSON_AddNumberToObject(object, "width", job->width);
    cJSON_AddNumberToObject(object, "height", job->height);
    cJSON_AddNumberToObject(object, "samples", job_samples(job));
    json_add_string(object, "mode", MODE_NAMES[job->mode]);
    json_add_string(object, "folder", is_movie ? job->folder : NULL);
    char *run_path = job->motions.count ? run_cache_path(BATCH_RUNS, job->motions.items[0]) : NULL;
    char *path = run_path ? batch_path(batch, run_path) : NULL;
    json_add_string(object, "keyframes", path && access(path, F_OK) == 0 ? run_path : NULL);
    free(path);
    free(run_path);
}

static cJSON *job_estimate(const Job *job) {
    const JobCost *cost = &job->cost;
    if (!cost->is_known)
        return cJSON_CreateNull();
    cJSON *estimate = cJSON_CreateObject();
    cJSON_AddNumberToObject(estimate, "frames", (double)cost->outdated);
    add_seconds(estimate, job_cost_seconds(cost, effective_samples(job->mode, job_samples(job))));
    cJSON_AddNumberToObject(estimate, "bytes", round(job_cost_bytes(cost)));
    return estimate;
}

static void add_job(cJSON *object, const Batch *batch, const Job *job, bool is_dry_run) {
    json_add_string(object, "name", job->name);
    json_add_string(object, "type", JOB_TYPE_NAMES[job->entry->type]);
    json_add_string(object, "status", JOB_STATUS_NAMES[job->status]);
    json_add_string(object, "output", job->file);
    json_add_strings(object, "inputs", job->inputs.items, job->inputs.count);
    cJSON *parameters = cJSON_AddObjectToObject(object, "parameters");
    for (size_t i = 0; i < job->parameters.count; i++)
        cJSON_AddRawToObject(parameters, job->parameters.items[i].path,
                             job->parameters.items[i].json);
    if (job->entry->type != JOB_FIGURE)
        add_render_settings(object, batch, job);
    add_seconds(object, job->seconds);
    json_add_string(object, "error", job->error);
    json_add_strings(object, "warnings", job->warnings.items, job->warnings.count);
    if (is_dry_run)
        cJSON_AddItemToObject(object, "estimate", job_estimate(job));
}

void result_json(const Batch *batch, bool is_dry_run, Bytes *out) {
    size_t failed = batch_count(batch, JOB_FAILED), pending = batch_count(batch, JOB_PENDING);
    cJSON *result = cJSON_CreateObject();
    cJSON_AddNumberToObject(result, "version", 1);
    cJSON_AddBoolToObject(result, "ok", !failed && !pending);
    cJSON_AddNumberToObject(result, "done", (double)batch_count(batch, JOB_DONE));
    cJSON_AddNumberToObject(result, "up_to_date", (double)batch_count(batch, JOB_UP_TO_DATE));
    cJSON_AddNumberToObject(result, "failed", (double)failed);
    cJSON_AddNumberToObject(result, "pending", (double)pending);
    add_seconds(result, clock_seconds() - batch->started);
    if (is_dry_run) {
        cJSON *estimate = cJSON_AddObjectToObject(result, "estimate");
        add_seconds(estimate, estimate_seconds(batch));
        cJSON_AddNumberToObject(estimate, "bytes", round(estimate_bytes(batch)));
    }
    cJSON *jobs = cJSON_AddArrayToObject(result, "jobs");
    for (size_t i = 0; i < batch->jobs.count; i++)
        add_job(json_append_object(jobs), batch, &batch->jobs.items[i], is_dry_run);
    json_print_and_delete(result, JSON_INDENTED, out);
    text_append(out, "\n");
}

static bool save(const Batch *batch, const char *name, Bytes *text, Error *error) {
    char *path = batch_path(batch, name);
    bool ok = output_file_save(path, text->items, text->count, error);
    free(path);
    return ok;
}

bool result_save(const Batch *batch, Error *error) {
    Bytes json = {0}, gallery = {0};
    result_json(batch, false, &json);
    gallery_html(batch, &gallery);
    checksum_comment_append(&gallery, "<!-- ", " -->");
    bool ok =
        save(batch, BATCH_RESULT, &json, error) && save(batch, BATCH_GALLERY, &gallery, error);
    free(json.items);
    free(gallery.items);
    return ok;
}
