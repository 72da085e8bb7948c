#include "tools/batch/result.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "run/run_cache.h"
#include "tools/batch/estimate.h"
#include "tools/compare/escape.h"

#include <unistd.h>

static void put_text(Bytes *out, const char *key, const char *text) {
    text_append(out, ", \"%s\": ", key);
    if (text)
        escape_json(out, text);
    else
        text_append(out, "null");
}

static void put_words(Bytes *out, const char *key, const Words *words) {
    text_append(out, ", \"%s\": [", key);
    for (size_t i = 0; i < words->count; i++) {
        text_append(out, "%s", i ? ", " : "");
        escape_json(out, words->items[i]);
    }
    text_append(out, "]");
}

static void put_parameters(Bytes *out, const Job *job) {
    text_append(out, ",\n   \"parameters\": {");
    for (size_t i = 0; i < job->parameters.count; i++) {
        text_append(out, "%s", i ? ", " : "");
        escape_json(out, job->parameters.items[i].path);
        text_append(out, ": %s", job->parameters.items[i].json);
    }
    text_append(out, "}");
}

static void put_film(Bytes *out, const Batch *batch, const Job *job) {
    bool is_movie = job->entry->type == JOB_MOVIE;
    if (is_movie && !job->frames)
        put_text(out, "frames", NULL);
    else
        text_append(out, ", \"frames\": %ld", is_movie ? job->frames : 1);
    text_append(out, ", \"width\": %d, \"height\": %d, \"samples\": %d", job->width, job->height,
                job_samples(job));
    put_text(out, "mode", MODE_NAMES[job->mode]);
    put_text(out, "folder", is_movie ? job->name : NULL);
    char *run = job->motions.count ? kept_run_path(BATCH_RUNS, job->motions.items[0]) : NULL;
    char *path = run ? batch_path(batch, run) : NULL;
    put_text(out, "keyframes", path && access(path, F_OK) == 0 ? run : NULL);
    free(path);
    free(run);
}

static void put_estimate(Bytes *out, const Job *job) {
    const Cost *cost = &job->cost;
    if (!cost->is_known)
        put_text(out, "estimate", NULL);
    else
        text_append(out, ", \"estimate\": {\"frames\": %ld, \"seconds\": %.2f, \"bytes\": %.0f}",
                    cost->due, cost_seconds(cost, samples_in_effect(job->mode, job_samples(job))),
                    cost_bytes(cost));
}

static void put_job(Bytes *out, const Batch *batch, const Job *job, bool is_dry) {
    text_append(out, "\n  {\"name\": ");
    escape_json(out, job->name);
    put_text(out, "type", JOB_TYPE_NAMES[job->entry->type]);
    put_text(out, "status", JOB_STATUS_NAMES[job->status]);
    put_text(out, "output", job->file);
    put_words(out, "inputs", &job->inputs);
    put_parameters(out, job);
    if (job->entry->type != JOB_FIGURE)
        put_film(out, batch, job);
    text_append(out, ",\n   \"seconds\": %.2f", job->seconds);
    put_text(out, "error", job->error);
    put_words(out, "warnings", &job->warnings);
    if (is_dry)
        put_estimate(out, job);
    text_append(out, "}");
}

void result_json(const Batch *batch, bool is_dry, Bytes *out) {
    size_t failed = batch_count(batch, JOB_FAILED), pending = batch_count(batch, JOB_PENDING);
    text_append(out,
                "{\"version\": 1, \"ok\": %s, \"done\": %zu, \"up_to_date\": %zu, \"failed\": %zu, "
                "\"pending\": %zu, \"seconds\": %.2f",
                failed || pending ? "false" : "true", batch_count(batch, JOB_DONE),
                batch_count(batch, JOB_UP_TO_DATE), failed, pending,
                clock_seconds() - batch->started);
    if (is_dry)
        text_append(out, ", \"estimate\": {\"seconds\": %.2f, \"bytes\": %.0f}",
                    estimate_seconds(batch), estimate_bytes(batch));
    text_append(out, ", \"jobs\": [");
    for (size_t i = 0; i < batch->jobs.count; i++) {
        text_append(out, "%s", i ? "," : "");
        put_job(out, batch, &batch->jobs.items[i], is_dry);
    }
    text_append(out, "\n]}\n");
}

void result_tally(const Batch *batch, Bytes *out) {
    const char *joint = "";
    for (int turn = 1; turn <= JOB_STATUSES; turn++) {
        JobStatus status = (JobStatus)(turn % JOB_STATUSES); // "pending" comes last
        size_t count = batch_count(batch, status);
        if (count)
            text_append(out, "%s%zu %s", joint, count, JOB_STATUS_NAMES[status]);
        joint = count ? ", " : joint;
    }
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
    result_gallery(batch, &gallery);
    bool ok =
        save(batch, BATCH_RESULT, &json, error) && save(batch, BATCH_GALLERY, &gallery, error);
    free(json.items);
    free(gallery.items);
    return ok;
}
