#include "tools/batch/sweep.h"

#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "io/trajectory/file_series.h"
#include "tools/batch/job_name.h"
#include "tools/batch/job_options.h"

#include <glob.h>

static const cJSON *first_of(const cJSON *container) { return container ? container->child : NULL; }

static cJSON *swept_inputs(const JobEntry *entry) {
    return cJSON_GetObjectItemCaseSensitive(entry->sweep, SWEEP_INPUT);
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

// Gives a pattern its files as children, with their numbers in order.
static bool expand_pattern(Batch *batch, cJSON *inputs, Error *error) {
    const char *pattern = batch_text(batch, "%s", inputs->valuestring);
    Bytes whole = {0};
    for (const char *at = batch->home; *pattern != '/' && *at; at++)
        text_append(&whole, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    size_t home_bytes = *pattern == '/' ? 0 : strlen(batch->home) + 1;
    text_append(&whole, "%s%s", home_bytes ? "/" : "", pattern);
    glob_t found = {0};
    bool ok = glob((const char *)whole.items, GLOB_NOSORT, NULL, &found) == 0 ||
              FAIL(error, "sweep.input: no file matches %s", pattern);
    if (ok) {
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_paths);
        cJSON *list = cJSON_CreateArray();
        for (size_t i = 0; i < found.gl_pathc; i++)
            cJSON_AddItemToArray(list, cJSON_CreateString(found.gl_pathv[i] + home_bytes));
        inputs->child = list->child;
        list->child = NULL;
        cJSON_Delete(list);
    }
    globfree(&found);
    free(whole.items);
    return ok;
}

// A path that starts with a dash would be taken for a flag.
static void add_input(Batch *batch, const char *path, Job *job) {
    ARRAY_PUSH(job->inputs, *path == '-' ? batch_text(batch, "./%s", path) : path);
}

// The value that job number `index` of `count` takes on this axis.
static const cJSON *chosen_value(const cJSON *sweep, const cJSON *wanted, size_t index,
                                 size_t count, int *position) {
    for (const cJSON *axis = sweep->child; axis && axis != wanted->next; axis = axis->next)
        count /= (size_t)cJSON_GetArraySize(axis);
    *position = (int)(index / count % (size_t)cJSON_GetArraySize(wanted));
    return cJSON_GetArrayItem(wanted, *position);
}

// With no name of its own, a job is called after its input.
static void add_inputs(Batch *batch, size_t index, size_t count, Job *job) {
    const JobEntry *entry = job->entry;
    const cJSON *swept = swept_inputs(entry),
                *value = swept ? chosen_value(entry->sweep, swept, index, count, &(int){0}) : NULL;
    for (const cJSON *item = first_of(entry->inputs); item; item = item->next)
        add_input(batch, item->valuestring, job);
    const char *input = value          ? value->valuestring
                        : entry->input ? entry->input
                                       : batch->file.defaults.input;
    if (!entry->inputs && input)
        add_input(batch, input, job);
    if (!job->inputs.count)
        return;
    char *stem =
        value ? job_name_of_input(swept, value) : file_series_stem(job->inputs.items[0], false);
    if (entry->name)
        job->name = value ? batch_text(batch, "%s_%s", entry->name, stem) : entry->name;
    else
        job->name = batch_text(batch, "%s%s%s", stem + strspn(stem, "."), entry->kind ? "_" : "",
                               entry->kind ? entry->kind : "");
    job->stem = !value ? job->name : entry->name ? entry->name : "";
    free(stem);
}

static bool add_parameters(Batch *batch, size_t index, size_t count, Job *job, Error *error) {
    const cJSON *sweep = job->entry->sweep;
    for (const cJSON *axis = first_of(sweep); axis; axis = axis->next) {
        int position;
        const cJSON *value = chosen_value(sweep, axis, index, count, &position);
        bool is_input = axis == swept_inputs(job->entry), is_flag = axis->string[0] == '-';
        SweepParameter parameter = {axis->string, job_options_json(batch, value), value->string,
                                    !is_input && !is_flag};
        ARRAY_PUSH(job->parameters, parameter);
        if (is_input)
            continue;
        char *part = job_name_part(sweep, axis, value, position);
        job->name = batch_text(batch, "%s_%s", job->name, part);
        free(part);
        if (!is_flag)
            ARRAY_PUSH(job->sets, batch_text(batch, "%s=%s", parameter.path, parameter.json));
        else if (!job_options_add_flag(batch, axis->string, value, job, error))
            return FAIL_PREFIXED(error, "sweep: ");
    }
    return true;
}

static bool add_job(Batch *batch, const JobEntry *entry, size_t index, size_t count, Job *job,
                    Error *error) {
    add_inputs(batch, index, count, job);
    if (!job->inputs.count)
        return FAIL(error, "the key \"input\" is missing (a scene, keyframes or a trajectory)");
    job->flags = batch->request.flags;
    if (!job_options_add_entry(batch, &batch->file.defaults, job, error))
        return FAIL_PREFIXED(error, "defaults.options: ");
    if (!job_options_add_entry(batch, entry, job, error))
        return FAIL_PREFIXED(error, "options: ");
    ARRAY_APPEND(job->sets, batch->request.overrides);
    if (!add_parameters(batch, index, count, job, error))
        return false;
    job->has_fixed_samples =
        entry->type == JOB_FIGURE || job->flags.samples ||
        overrides_set_render_key((Overrides){job->sets.items, job->sets.count}, "samples");
    job->folder = job->name;
    job->file = batch_text(batch, "%s.%s", job->name,
                           job_entry_extension(entry, job_options_find(job, "--codec=")));
    if (!*job->name || strchr(job->name, '/'))
        return FAIL(error, "\"%s\" cannot name a file; give the job a \"name\"", job->name);
    return strlen(job->name) <= MAX_NAME_BYTES ||
           FAIL(error,
                "the name \"%.300s\" is longer than the limit of %d bytes; shorten \"name\", or "
                "give the sweep's values short names",
                job->name, MAX_NAME_BYTES);
}

bool batch_expand_sweep(Batch *batch, const JobEntry *entry, int line, Error *error) {
    if (cJSON_IsString(swept_inputs(entry)) && !expand_pattern(batch, swept_inputs(entry), error))
        return false;
    size_t count = 1;
    for (const cJSON *axis = first_of(entry->sweep); axis && count <= MAX_JOBS; axis = axis->next)
        count *= (size_t)cJSON_GetArraySize(axis);
    if (batch->jobs.count + count > MAX_JOBS)
        return FAIL(error, "the batch has more jobs than the limit of %d", MAX_JOBS);
    for (size_t index = 0; index < count; index++) {
        ARRAY_PUSH(batch->jobs, (Job){entry, .line = line});
        if (!add_job(batch, entry, index, count, &batch->jobs.items[batch->jobs.count - 1], error))
            return false;
    }
    return true;
}
