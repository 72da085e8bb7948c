#include "tools/batch/job.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "io/image/png_file.h"
#include "run/run_cache.h"
#include "run/run_warnings.h"
#include "run/source_open.h"
#include "scene/override_warnings.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/movie_paths.h"

bool job_open_source(const Job *job, size_t index, Source *source, const ExecContext *exec,
                     Error *error) {
    SourceRequest request = {.path = job->inputs.items[index],
                             .overrides = {job->sets.items, job->sets.count},
                             .flags = job->flags,
                             .will_save = exec->cache_folder != NULL,
                             .pool = exec->cpu.pool};
    *source = (Source){0};
    if (path_is_stream(request.path))
        return FAIL(error, "%s: a batch cannot read from a pipe or device", request.path);
    return source_open(source, &request, exec->progress, error);
}

VideoQuality job_video_quality(const Job *job) {
    const JobEntry *entry = job->entry;
    return (VideoQuality){entry->codec == CHOICE_UNSET ? NULL : VIDEO_CODECS[entry->codec],
                          entry->preset == CHOICE_UNSET ? NULL : VIDEO_PRESETS[entry->preset],
                          entry->crf};
}

static void find_folder(Batch *batch, Job *job, Hash film) {
    char *path = batch_path(batch, job->file), *folder = movie_frame_folder(path, film);
    job->folder = batch_text(batch, "%s", path_basename(folder));
    free(folder);
    free(path);
}

static bool check_format(const Job *job, const Source *source, Error *error) {
    const JobEntry *entry = job->entry;
    if (entry->type == JOB_MOVIE)
        return video_check(job->file,
                           movie_video_format(&source->desc.scene, job_video_quality(job)), error);
    return !job->frames || entry->frame < job->frames ||
           FAIL(error, "there is no frame %d: the film's frames are 0 to %ld", entry->frame,
                job->frames - 1);
}

static bool check_source(Batch *batch, Job *job, const Source *source, bool *is_known,
                         Error *error) {
    const RenderSettings *render = &source->desc.scene.render;
    job->width = render->width;
    job->height = render->height;
    job->samples = render->samples;
    job->mode = render->mode;
    Hash motion = motion_fingerprint(source);
    if (hash_is_set(motion))
        ARRAY_PUSH(job->motions, motion);
    *is_known &= !motion_fingerprint_needs_run(source);
    PngStamp stamp = {0};
    if (!movie_check_source(source, &job->frames, error) || !check_format(job, source, error) ||
        (*is_known && !fingerprint_film(source, &stamp, error)))
        return false;
    if (job->entry->type == JOB_MOVIE)
        find_folder(batch, job, stamp.fingerprint);
    job->fingerprint = hash_combine(job->fingerprint, stamp.fingerprint);
    return true;
}

// Jobs in a row often have the same keyframes, and reading them once is enough.
static bool has_previous_input(const Batch *batch, const Job *job, size_t index) {
    return job > batch->jobs.items && index < job[-1].inputs.count &&
           strcmp(job[-1].inputs.items[index], job->inputs.items[index]) == 0 && !job[-1].error;
}

// A job's own `set` may well be beaten by design, but not the command line's in every job, nor a
// swept key.
static void audit_overrides(const Batch *batch, const Job *job, const Source *source,
                            const Progress *progress) {
    if (batch->request.audit)
        override_audit_add(batch->request.audit, &source->desc.scene, source->desc.name);
    for (size_t i = 0; i < job->parameters.count; i++) {
        const SweepParameter *parameter = &job->parameters.items[i];
        char *assignment = text_format("%s=%s", parameter->path, parameter->json);
        const char *reason = scene_ignored_override(&source->desc.scene, assignment);
        if (reason && strcmp(parameter->json, "null") != 0)
            progress_warn(progress, WARNING_ORDINARY,
                          "%s:%d: the sweep's %s has no effect in a job: %s", batch->request.path,
                          job->line, parameter->path, reason);
        free(assignment);
    }
}

bool job_check(Batch *batch, Job *job, const ExecContext *exec, Error *error) {
    bool ok = true, is_known = true;
    for (size_t i = 0; ok && i < job->inputs.count; i++) {
        Source source;
        ok = job_open_source(job, i, &source, exec, error) &&
             (has_previous_input(batch, job, i) || source_verify(&source, error)) &&
             check_source(batch, job, &source, &is_known, error);
        if (ok)
            audit_overrides(batch, job, &source, exec->progress);
        source_close(&source);
    }
    if (!is_known)
        job->fingerprint = (Hash){0};
    return ok;
}

void job_add_render_args(Batch *batch, StringList *args, Overrides overrides, RenderFlags flags) {
    for (size_t i = 0; i < overrides.count; i++)
        ARRAY_PUSH(*args, batch_text(batch, "--set=%s", overrides.items[i]));
    if (flags.width)
        ARRAY_PUSH(*args, batch_text(batch, "--size=%dx%d", flags.width, flags.height));
    if (flags.samples)
        ARRAY_PUSH(*args, batch_text(batch, "--samples=%d", flags.samples));
    if (flags.has_mode)
        ARRAY_PUSH(*args, batch_text(batch, "--mode=%s", MODE_NAMES[flags.mode]));
    if (flags.has_quality)
        ARRAY_PUSH(*args, batch_text(batch, "--quality=%s", QUALITY_NAMES[flags.quality]));
    if (flags.fps.frames)
        ARRAY_PUSH(*args, batch_text(batch, "--fps=%d/%d", flags.fps.frames, flags.fps.seconds));
}

StringList job_command(Batch *batch, const Job *job, JobOptions options) {
    static const char *const commands[] = {"movie", "render", "figure"};
    const JobEntry *entry = job->entry;
    bool is_shard = entry->type == JOB_MOVIE && options.shards > 1;
    StringList args = {0};
    ARRAY_PUSH(args, is_shard ? "render" : commands[entry->type]);
    if (entry->kind)
        ARRAY_PUSH(args, entry->kind);
    for (size_t i = 0; i < job->inputs.count; i++)
        ARRAY_PUSH(args, job->inputs.items[i]);
    RenderFlags flags = job->flags;
    if (entry->type == JOB_FIGURE) // the size that suits a film is not a figure's
        flags.width = 0;
    if (entry->kind && (strcmp(entry->kind, "plot") == 0 || strcmp(entry->kind, "sdf") == 0))
        flags = (RenderFlags){.fps = flags.fps}; // these trace no rays
    job_add_render_args(batch, &args, (Overrides){job->sets.items, job->sets.count}, flags);
    for (size_t i = 0; !is_shard && i < job->options.count; i++)
        ARRAY_PUSH(args, job->options.items[i]);
    if (is_shard)
        ARRAY_PUSH(args, batch_text(batch, "--shard=%ld/%ld", options.shard, options.shards));
    // The slash keeps a folder's name from being read as a file's, with an extension.
    char *output = batch_path(batch, is_shard ? job->folder : job->file);
    ARRAY_PUSH(args, batch_text(batch, "--output=%s%s", output, is_shard ? "/" : ""));
    free(output);
    ARRAY_PUSH(args, batch_text(batch, "--runs=%s", batch->runs));
    ARRAY_PUSH(args, "--batch-job");
    if (options.threads)
        ARRAY_PUSH(args, batch_text(batch, "--threads=%d", options.threads));
    if (options.force)
        ARRAY_PUSH(args, "--force");
    ARRAY_PUSH(args, NULL);
    args.count--;
    return args;
}

void job_repeat_warnings(const Batch *batch, const Job *job, const Progress *progress) {
    for (size_t i = 0; i < job->motions.count; i++) {
        char *path = run_cache_path(batch->runs, job->motions.items[i]);
        run_warnings_repeat(path, progress);
        free(path);
    }
}

bool job_remove_cached_runs(const Batch *batch, const Job *job, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < job->motions.count; i++) {
        char *path = run_cache_path(batch->runs, job->motions.items[i]);
        ok = file_guard_claim(path, NULL, error) && output_file_remove(path, error);
        free(path);
    }
    return ok;
}

void job_read_frame_count(Batch *batch, Job *job) {
    // A budget's samples change the film, and with it perhaps the folder.
    char *movie = batch_path(batch, job->file), *own_folder = movie_find_own_folder(movie);
    free(movie);
    if (own_folder && job->flags.samples && !job->has_fixed_samples)
        job->folder = batch_text(batch, "%s", path_basename(own_folder));
    free(own_folder);
    char *folder = batch_path(batch, job->folder), *path = frame_path(folder, 0);
    Image size = {0};
    PngMetadata metadata;
    Error ignored;
    if (png_file_read_header(path, &size, &metadata, &ignored))
        job->frames = metadata.stamp.frames;
    free(path);
    free(folder);
}

void job_add_warning(Batch *batch, Job *job, const char *message) {
    enum { MAX_WARNINGS = 20 };
    bool is_new = job->warnings.count < MAX_WARNINGS;
    for (size_t i = 0; i < job->warnings.count; i++)
        is_new &= strcmp(job->warnings.items[i], message) != 0;
    if (is_new)
        ARRAY_PUSH(job->warnings, batch_text(batch, "%s", message));
}

void job_fail(Batch *batch, Job *job, const Error *cause) {
    job->status = JOB_FAILED;
    job->error = batch_text(batch, "%s", cause->message);
}
