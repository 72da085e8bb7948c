#include "tools/batch/job.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "io/image/png_file.h"
#include "run/run_cache.h"
#include "run/run_warnings.h"
#include "scene/override_warnings.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/frame_ownership.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/movie_paths.h"

static SourceRequest common_request(const Job *job, const ExecContext *exec) {
    return (SourceRequest){.overrides = {job->sets.items, job->sets.count},
                           .flags = job->flags,
                           .will_save = exec->cache_folder != NULL,
                           .pool = exec->cpu.pool};
}

static bool check_not_streams(const StringList *paths, Error *error) {
    for (size_t i = 0; i < paths->count; i++)
        if (strcmp(paths->items[i], "-") == 0 || path_is_stream(paths->items[i]))
            return FAIL(error, "%s: a batch cannot read from a pipe or device", paths->items[i]);
    return true;
}

bool job_open_source(const Job *job, const RunCase *run_case, Source *source,
                     const ExecContext *exec, Error *error) {
    SourceRequest common = common_request(job, exec);
    *source = (Source){0};
    return run_case_open(run_case, &common, source, exec->progress, error);
}

bool job_open_film(const Job *job, FilmSources *sources, const ExecContext *exec, Error *error) {
    SourceRequest common = common_request(job, exec);
    return film_sources_open(sources, job->inputs.items[0], &job->panels, &common, exec->progress,
                             error);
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
        return video_check(job->file, movie_video_format(&source->desc.scene, job->video), error);
    return !job->frames || job->frame < job->frames ||
           FAIL(error, "there is no frame %ld: the film's frames are 0 to %ld", job->frame,
                job->frames - 1);
}

static bool check_film(Batch *batch, Job *job, const FilmSources *sources, bool *is_known,
                       Error *error) {
    const RenderSettings *render = &sources->items->desc.scene.render;
    job->width = render->width;
    job->height = render->height;
    job->samples = render->samples;
    job->mode = render->mode;
    for (size_t i = 0; i < sources->count; i++) {
        Hash motion = motion_fingerprint(&sources->items[i]);
        if (hash_is_set(motion))
            ARRAY_PUSH(job->motions, motion);
    }
    *is_known &= !film_sources_need_run(sources);
    PngStamp stamp = {0};
    if (!movie_check_sources(sources, &job->frames, error) ||
        !check_format(job, sources->items, error) ||
        (*is_known && !film_sources_fingerprint(sources, &stamp, error)))
        return false;
    if (job->entry->type == JOB_MOVIE)
        find_folder(batch, job, stamp.fingerprint);
    job->fingerprint = hash_combine(job->fingerprint, fingerprint_with_shots(&stamp));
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
        if (!parameter->is_scene_key)
            continue;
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
    SourceRequest common = common_request(job, exec);
    bool is_known = true, ok = check_not_streams(&job->inputs, error) &&
                               check_not_streams(&job->panels.inputs, error);
    for (size_t i = 0; ok && i < job->inputs.count; i++) {
        FilmSources sources;
        ok = film_sources_open(&sources, job->inputs.items[i], &job->panels, &common,
                               exec->progress, error);
        for (size_t k = 0; ok && k < sources.count; k++)
            ok = (!k && has_previous_input(batch, job, i)) ||
                 source_verify(&sources.items[k], error);
        ok = ok && check_film(batch, job, &sources, &is_known, error);
        for (size_t k = 0; ok && k < sources.count; k++)
            audit_overrides(batch, job, &sources.items[k], exec->progress);
        film_sources_close(&sources);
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

static bool is_encoder_flag(const char *word) {
    static const char *const prefixes[] = {"--codec=", "--preset=", "--crf="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(word, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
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
    if (entry->kind && (strcmp(entry->kind, "plot") == 0 || strcmp(entry->kind, "histogram") == 0 ||
                        strcmp(entry->kind, "sdf") == 0))
        flags = (RenderFlags){.fps = flags.fps}; // these trace no rays
    job_add_render_args(batch, &args, (Overrides){job->sets.items, job->sets.count}, flags);
    for (size_t i = 0; i < job->options.count; i++)
        if (!is_shard || !is_encoder_flag(job->options.items[i]))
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

static bool read_stamp(const char *path, PngStamp *stamp) {
    Image size = {0};
    PngMetadata metadata = {0};
    Error ignored;
    bool ok = png_file_read_header(path, &size, &metadata, &ignored);
    *stamp = metadata.stamp;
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
    PngStamp stamp;
    if (read_stamp(path, &stamp))
        job->frames = stamp.frames ? stamp.frames
                                   : (long)frame_folder_inspect(folder, stamp.fingerprint).count;
    free(path);
    free(folder);
}

void job_read_frame_number(const Batch *batch, Job *job) {
    char *path = batch_path(batch, job->file);
    PngStamp stamp;
    if (read_stamp(path, &stamp))
        job->frame = stamp.frame;
    free(path);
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
