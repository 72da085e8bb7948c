// Flags that stand for scene keys become those keys, so that the batch sees what a job will draw,
// and so that --set and a sweep can override them.
#include "tools/batch/job_options.h"

#include "core/base/text_parse.h"
#include "core/model/input_limits.h"

const char *job_options_json(Batch *batch, const cJSON *node) {
    Bytes text = {0};
    json_print(node, JSON_CANONICAL, &text);
    const char *json = batch_text(batch, "%.*s", (int)text.count, (const char *)text.items);
    free(text.items);
    return json;
}

static void add_render_flags(Batch *batch, RenderFlags flags, Job *job) {
    if (flags.width && job->entry->type != JOB_FIGURE) {
        ARRAY_PUSH(job->sets, batch_text(batch, "render.width=%d", flags.width));
        ARRAY_PUSH(job->sets, batch_text(batch, "render.height=%d", flags.height));
    }
    if (flags.samples)
        ARRAY_PUSH(job->sets, batch_text(batch, "render.samples=%d", flags.samples));
    if (flags.has_mode)
        ARRAY_PUSH(job->sets, batch_text(batch, "render.mode=%s", MODE_NAMES[flags.mode]));
    if (flags.fps.frames)
        ARRAY_PUSH(job->sets,
                   batch_text(batch, "render.fps=%d/%d", flags.fps.frames, flags.fps.seconds));
    if (flags.has_quality && !batch->request.flags.has_quality) {
        job->flags.has_quality = true;
        job->flags.quality = flags.quality;
    }
}

static void add_keys(Batch *batch, const JobEntry *entry, Job *job) {
    for (const cJSON *key = entry->set ? entry->set->child : NULL; key; key = key->next)
        ARRAY_PUSH(job->sets,
                   batch_text(batch, "%s=%s", key->string, job_options_json(batch, key)));
    long width = 0, height = 0;
    if (entry->size)
        text_parse_size(entry->size, MAX_IMAGE_SIDE, &width, &height);
    add_render_flags(batch,
                     (RenderFlags){(int)width, (int)height, entry->samples, entry->fps,
                                   entry->mode != CHOICE_UNSET, entry->quality != CHOICE_UNSET,
                                   (RenderMode)entry->mode, (Quality)entry->quality},
                     job);
    if (entry->codec != CHOICE_UNSET)
        ARRAY_PUSH(job->options, batch_text(batch, "--codec=%s", VIDEO_CODECS[entry->codec]));
    if (entry->preset != CHOICE_UNSET)
        ARRAY_PUSH(job->options, batch_text(batch, "--preset=%s", VIDEO_PRESETS[entry->preset]));
    if (entry->crf)
        ARRAY_PUSH(job->options, batch_text(batch, "--crf=%d", entry->crf));
    if (entry->frame)
        ARRAY_PUSH(job->options, batch_text(batch, "--frame=%d", entry->frame));
    if (entry->type == JOB_FIGURE && entry->size)
        ARRAY_PUSH(job->options, batch_text(batch, "--size=%s", entry->size));
}

// A list repeats the flag.
static void append_words(Batch *batch, const char *flag, const cJSON *value, StringList *words) {
    flag += strspn(flag, "-");
    bool is_list = cJSON_IsArray(value);
    for (const cJSON *item = is_list ? value->child : value; item;
         item = is_list ? item->next : NULL)
        if (cJSON_IsTrue(item))
            ARRAY_PUSH(*words, batch_text(batch, "--%s", flag));
        else if (!cJSON_IsFalse(item) && !cJSON_IsNull(item))
            ARRAY_PUSH(*words, batch_text(batch, "--%s=%s", flag,
                                          cJSON_IsString(item) ? item->valuestring
                                                               : job_options_json(batch, item)));
}

// Frees the words. A figure gives some flags for the look, such as --size, a meaning of its own.
static bool add_words(Batch *batch, StringList words, bool is_figure, Job *job, Error *error) {
    SceneFlags parsed = {0};
    bool ok = !words.count || batch->request.parse_flags(&words, !is_figure, &parsed, error);
    for (size_t i = 0; i < parsed.sets.count; i++)
        ARRAY_PUSH(job->sets, batch_text(batch, "%s", parsed.sets.items[i]));
    add_render_flags(batch, parsed.flags, job);
    ARRAY_APPEND(job->options, words);
    text_list_free(&parsed.sets);
    free(words.items);
    return ok;
}

bool job_options_add_entry(Batch *batch, const JobEntry *entry, Job *job, Error *error) {
    add_keys(batch, entry, job);
    StringList words = {0};
    for (const cJSON *flag = entry->options ? entry->options->child : NULL; flag; flag = flag->next)
        append_words(batch, flag->string, flag, &words);
    return add_words(batch, words, entry->type == JOB_FIGURE, job, error);
}

bool job_options_add_flag(Batch *batch, const char *flag, const cJSON *value, Job *job,
                          Error *error) {
    StringList words = {0};
    append_words(batch, flag, value, &words);
    return add_words(batch, words, job->entry->type == JOB_FIGURE, job, error);
}

const char *job_options_find(const Job *job, const char *prefix) {
    for (size_t i = job->options.count; i-- > 0;)
        if (strncmp(job->options.items[i], prefix, strlen(prefix)) == 0)
            return job->options.items[i] + strlen(prefix);
    return NULL;
}
