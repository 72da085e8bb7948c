#include "tools/batch/batch.h"

#include "core/base/clock.h"
#include "core/base/file_guard.h"
#include "core/base/path.h"
#include "tools/batch/sweep.h"

#include <errno.h>
#include <sys/stat.h>

const char *const JOB_STATUS_NAMES[] = {"pending", "done", "up to date", "failed"};

char *batch_path(const Batch *batch, const char *name) { return path_join(batch->folder, name); }

bool job_prefix_error(const Batch *batch, const Job *job, Error *error) {
    return FAIL_PREFIXED(error, "%s:%d: job \"%s\": ", batch->request.path, job->line, job->name);
}

size_t batch_count(const Batch *batch, JobStatus status) {
    size_t count = 0;
    for (size_t i = 0; i < batch->jobs.count; i++)
        count += batch->jobs.items[i].status == status;
    return count;
}

// Gives `name` as seen from that folder, which must exist.
static bool make_absolute(Batch *batch, const char *folder, const char *name, const char **path,
                          Error *error) {
    char *base = realpath(folder, NULL);
    if (!base)
        return FAIL(error, "%s: cannot find this folder: %s", folder, strerror(errno));
    char *joined = path_join(base, name);
    *path = batch_text(batch, "%s", *name == '/' ? name : *name ? joined : base);
    free(joined);
    free(base);
    return true;
}

static bool find_folders(Batch *batch, Error *error) {
    const char *path = batch->request.path, *name = path_basename(path);
    int folder_bytes = path_dirname_length(path);
    const char *home = folder_bytes ? batch_text(batch, "%.*s", folder_bytes, path) : ".";
    batch->title = batch_text(batch, "%.*s", (int)(path_extension(name) - name), name);
    bool file_decides = !batch->request.output && batch->file.output;
    const char *output = file_decides            ? batch->file.output
                         : batch->request.output ? batch->request.output
                                                 : batch_text(batch, "out/%s", batch->title);
    if (!make_absolute(batch, home, "", &batch->home, error) ||
        !make_absolute(batch, file_decides ? home : ".", output, &batch->folder, error))
        return false;
    char *runs = batch_path(batch, BATCH_RUNS);
    batch->runs = batch_text(batch, "%s", runs);
    free(runs);
    return true;
}

typedef struct {
    const char *name;
    const Job *job; // NULL for the batch's own
} OutputName;

// Some file systems ignore letter case.
static int compare_names(const void *first, const void *second) {
    const OutputName *a = first, *b = second;
    int order = strcasecmp(a->name, b->name);
    return order
               ? order
               : ((uintptr_t)a->job > (uintptr_t)b->job) - ((uintptr_t)a->job < (uintptr_t)b->job);
}

static bool fail_collision(const Batch *batch, const OutputName *earlier, const OutputName *later,
                           Error *error) {
    if (!earlier->job)
        error_set(error, "the batch needs the name \"%s\" itself; give the job another \"name\"",
                  earlier->name);
    else if (earlier->job->entry == later->job->entry)
        error_set(error,
                  "two of the sweep's values give the name \"%s\"; leave one out, or name them, "
                  "as in {\"low\": 0.2, \"high\": 0.8}",
                  earlier->name);
    else
        error_set(error, "the job on line %d also makes \"%s\"; give one another \"name\"",
                  earlier->job->line, earlier->name);
    return job_prefix_error(batch, later->job, error);
}

static bool check_names(const Batch *batch, Error *error) {
    static const char *const reserved[] = {BATCH_LOG,    BATCH_RESULT, BATCH_GALLERY,
                                           BATCH_BUDGET, BATCH_RUNS,   BATCH_SLURM};
    ARRAY(OutputName) outputs = {0};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        ARRAY_PUSH(outputs, (OutputName){reserved[i], NULL});
    for (size_t i = 0; i < batch->jobs.count; i++) {
        const Job *job = &batch->jobs.items[i];
        ARRAY_PUSH(outputs, (OutputName){job->file, job});
        if (job->entry->type == JOB_MOVIE)
            ARRAY_PUSH(outputs, (OutputName){job->name, job});
    }
    qsort(outputs.items, outputs.count, sizeof(OutputName), compare_names);
    bool ok = true;
    for (const OutputName *output = outputs.items + 1; ok && output < outputs.items + outputs.count;
         output++)
        if (output->job && strcasecmp(output[-1].name, output->name) == 0)
            ok = fail_collision(batch, output - 1, output, error);
    free(outputs.items);
    return ok;
}

bool batch_open(Batch *batch, const BatchRequest *request, Error *error) {
    *batch = (Batch){*request, .started = clock_seconds()};
    file_guard_add_input(request->path);
    if (!batch_file_read(request->path, &batch->file, error) || !find_folders(batch, error))
        return false;
    const cJSON *node = cJSON_GetObjectItemCaseSensitive(batch->file.tree, "jobs")->child;
    for (size_t i = 0; i < batch->file.jobs.count; i++, node = node->next)
        if (!batch_expand_sweep(batch, &batch->file.jobs.items[i], json_line(node), error))
            return FAIL_PREFIXED(error, "%s:%d: jobs[%zu]: ", request->path, json_line(node), i);
    return check_names(batch, error);
}

void batch_close(Batch *batch) {
    for (size_t i = 0; i < batch->jobs.count; i++) {
        Job *job = &batch->jobs.items[i];
        free(job->inputs.items);
        free(job->sets.items);
        free(job->options.items);
        free(job->panels.inputs.items);
        free(job->panels.variations.items);
        free(job->panels.labels.items);
        free(job->parameters.items);
        free(job->motions.items);
        free(job->warnings.items);
    }
    free(batch->jobs.items);
    batch_file_free(&batch->file);
    arena_free(&batch->arena);
}

void batch_format_counts(const Batch *batch, Bytes *out) {
    const char *separator = "";
    for (int turn = 1; turn <= JOB_STATUS_COUNT; turn++) {
        JobStatus status = (JobStatus)(turn % JOB_STATUS_COUNT); // "pending" comes last
        size_t count = batch_count(batch, status);
        if (count)
            text_append(out, "%s%zu %s", separator, count, JOB_STATUS_NAMES[status]);
        separator = count ? ", " : separator;
    }
}
