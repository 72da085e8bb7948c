// A batch file, as far as its jobs' names, their commands and the reports. It opens no input.
#include "io/json/json.h"
#include "tests/fuzz/targets.h"
#include "tools/batch/gallery.h"
#include "tools/batch/result.h"
#include "tools/batch/task_list.h"

enum { MAX_JOBS_TO_REPORT = 50 };

static void check_names(const Batch *batch) {
    for (size_t i = 0; i < batch->jobs.count; i++) {
        const Job *job = &batch->jobs.items[i];
        PROMISE(*job->name && *job->name != '.' && !strchr(job->file, '/'),
                "\"%s\" is hidden, or outside the batch's folder", job->file);
    }
}

static void check_reports(Batch *batch) {
    Bytes tasks = {0}, result = {0}, gallery = {0};
    Error error;
    if (task_list_build(batch, (SchedulerOptions){"/topple", 1, 1}, &tasks, &error)) {
        size_t lines = 0;
        for (size_t i = 0; i < tasks.count; i++)
            lines += tasks.items[i] == '\n';
        PROMISE(lines == batch->jobs.count, "%zu jobs make %zu tasks", batch->jobs.count, lines);
    }
    result_json(batch, false, &result);
    cJSON *tree = cJSON_ParseWithLength((char *)result.items, result.count);
    PROMISE(tree, "the result is not JSON: %s", (char *)result.items);
    cJSON_Delete(tree);
    gallery_html(batch, &gallery);
    PROMISE(!strstr((char *)gallery.items, "<blink"), "a tag has reached the gallery");
    free(tasks.items);
    free(result.items);
    free(gallery.items);
}

// The commands' option tables are not linked here, so every flag stays a word of its job.
static bool keep_flags(StringList *words, bool takes_look, SceneFlags *parsed, Error *error) {
    (void)words, (void)takes_look, (void)parsed, (void)error;
    return true;
}

bool fuzz_batch(const uint8_t *data, size_t size) {
    BatchRequest request = {fuzz_file("jobs.json", data, size), .parse_flags = keep_flags};
    Batch batch;
    Error error = {""};
    bool ok = fuzz_outcome(batch_open(&batch, &request, &error), &error, "jobs.json");
    if (ok)
        check_names(&batch);
    if (ok && batch.jobs.count <= MAX_JOBS_TO_REPORT)
        check_reports(&batch);
    batch_close(&batch);
    return ok;
}
