#include "tools/batch/sweep.h"

#include "core/base/path.h"
#include "core/base/text_parse.h"
#include "core/model/input_limits.h"
#include "io/trajectory/file_series.h"
#include "io/video/video.h"
#include "tools/batch/job_name.h"

static const char *json_of(Batch *batch, const cJSON *node) {
    Bytes text = {0};
    json_print(node, JSON_CANONICAL, &text);
    const char *json = batch_text(batch, "%.*s", (int)text.count, (const char *)text.items);
    free(text.items);
    return json;
}

static const cJSON *first_of(const cJSON *container) { return container ? container->child : NULL; }

// These become scene keys and not flags, so that a sweep can override them.
static void add_sets(Batch *batch, const JobEntry *entry, Job *job) {
    for (const cJSON *key = first_of(entry->set); key; key = key->next)
        ARRAY_PUSH(job->sets, batch_text(batch, "%s=%s", key->string, json_of(batch, key)));
    long width, height;
    if (entry->size && job->entry->type != JOB_FIGURE &&
        text_parse_size(entry->size, MAX_IMAGE_SIDE, &width, &height)) {
        ARRAY_PUSH(job->sets, batch_text(batch, "render.width=%ld", width));
        ARRAY_PUSH(job->sets, batch_text(batch, "render.height=%ld", height));
    }
    if (entry->samples)
        ARRAY_PUSH(job->sets, batch_text(batch, "render.samples=%d", entry->samples));
    if (entry->mode != CHOICE_UNSET)
        ARRAY_PUSH(job->sets, batch_text(batch, "render.mode=%s", MODE_NAMES[entry->mode]));
    if (entry->fps.frames)
        ARRAY_PUSH(job->sets,
                   batch_text(batch, "render.fps=%d/%d", entry->fps.frames, entry->fps.seconds));
    if (entry->quality != CHOICE_UNSET && !batch->request.flags.has_quality) {
        job->flags.has_quality = true;
        job->flags.quality = (Quality)entry->quality;
    }
}

static void add_figure_option(Batch *batch, const char *flag, const cJSON *value, Job *job) {
    if (cJSON_IsTrue(value))
        ARRAY_PUSH(job->options, batch_text(batch, "--%s", flag));
    else if (!cJSON_IsFalse(value) && !cJSON_IsNull(value))
        ARRAY_PUSH(job->options,
                   batch_text(batch, "--%s=%s", flag,
                              cJSON_IsString(value) ? value->valuestring : json_of(batch, value)));
}

static void add_options(Batch *batch, const JobEntry *entry, Job *job) {
    if (entry->codec != CHOICE_UNSET)
        ARRAY_PUSH(job->options, batch_text(batch, "--codec=%s", VIDEO_CODECS[entry->codec]));
    if (entry->preset != CHOICE_UNSET)
        ARRAY_PUSH(job->options, batch_text(batch, "--preset=%s", VIDEO_PRESETS[entry->preset]));
    if (entry->crf)
        ARRAY_PUSH(job->options, batch_text(batch, "--crf=%d", entry->crf));
    if (entry->type == JOB_STILL)
        ARRAY_PUSH(job->options, batch_text(batch, "--frame=%d", entry->frame));
    if (entry->type == JOB_FIGURE && entry->size)
        ARRAY_PUSH(job->options, batch_text(batch, "--size=%s", entry->size));
    for (const cJSON *option = first_of(entry->options); option; option = option->next) {
        const char *flag = option->string + strspn(option->string, "-");
        if (!cJSON_IsArray(option))
            add_figure_option(batch, flag, option, job);
        else
            for (const cJSON *item = option->child; item; item = item->next)
                add_figure_option(batch, flag, item, job);
    }
}

// A path that starts with a dash would be taken for a flag.
static void add_input(Batch *batch, const char *path, Job *job) {
    ARRAY_PUSH(job->inputs, *path == '-' ? batch_text(batch, "./%s", path) : path);
}

static void add_inputs(Batch *batch, const JobEntry *entry, Job *job) {
    for (const cJSON *item = first_of(entry->inputs); item; item = item->next)
        add_input(batch, item->valuestring, job);
    const char *input = entry->input ? entry->input : batch->file.defaults.input;
    if (!entry->inputs && input)
        add_input(batch, input, job);
}

// `repeat` is how many jobs in a row have the same value of the first key, times its count.
static void add_parameters(Batch *batch, size_t index, size_t repeat, Job *job) {
    const cJSON *sweep = job->entry->sweep;
    for (const cJSON *axis = first_of(sweep); axis; axis = axis->next) {
        size_t count = (size_t)cJSON_GetArraySize(axis);
        repeat /= count;
        int chosen = (int)(index / repeat % count);
        const cJSON *value = cJSON_GetArrayItem(axis, chosen);
        SweepParameter parameter = {axis->string, json_of(batch, value), value->string};
        ARRAY_PUSH(job->parameters, parameter);
        ARRAY_PUSH(job->sets, batch_text(batch, "%s=%s", parameter.path, parameter.json));
        char *part = job_name_part(sweep, axis, value, chosen);
        job->name = batch_text(batch, "%s_%s", job->name, part);
        free(part);
    }
}

static const char *stem_of(Batch *batch, const Job *job) {
    const JobEntry *entry = job->entry;
    if (entry->name)
        return entry->name;
    char *input = file_series_stem(job->inputs.items[0], false);
    const char *stem = batch_text(batch, "%s%s%s", input + strspn(input, "."),
                                  entry->kind ? "_" : "", entry->kind ? entry->kind : "");
    free(input);
    return stem;
}

static bool add_job(Batch *batch, const JobEntry *entry, size_t index, size_t count, Job *job,
                    Error *error) {
    add_inputs(batch, entry, job);
    if (!job->inputs.count)
        return FAIL(error, "the key \"input\" is missing (a scene, keyframes or a trajectory)");
    job->name = job->stem = stem_of(batch, job);
    job->flags = batch->request.flags;
    add_sets(batch, &batch->file.defaults, job);
    add_sets(batch, entry, job);
    for (size_t i = 0; i < batch->request.overrides.count; i++)
        ARRAY_PUSH(job->sets, batch->request.overrides.items[i]);
    add_parameters(batch, index, count, job);
    add_options(batch, entry, job);
    job->has_fixed_samples =
        entry->type == JOB_FIGURE || job->flags.samples ||
        overrides_set_render_key((Overrides){job->sets.items, job->sets.count}, "samples");
    job->folder = job->name;
    job->file = batch_text(batch, "%s.%s", job->name, job_entry_extension(entry));
    if (!*job->name || strchr(job->name, '/'))
        return FAIL(error, "\"%s\" cannot name a file; give the job a \"name\"", job->name);
    return strlen(job->name) <= MAX_NAME_BYTES ||
           FAIL(error,
                "the name \"%.300s\" is longer than the limit of %d bytes; shorten \"name\", or "
                "give the sweep's values short names",
                job->name, MAX_NAME_BYTES);
}

bool batch_expand_sweep(Batch *batch, const JobEntry *entry, int line, Error *error) {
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
