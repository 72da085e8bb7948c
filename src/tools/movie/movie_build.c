#include "tools/movie/movie_build.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/timings.h"
#include "run/live_run.h"
#include "run/run_cache.h"
#include "run/source_run.h"
#include "tools/movie/anchor_plan.h"
#include "tools/movie/encode.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/frame_ownership.h"
#include "tools/movie/frame_renumber.h"
#include "tools/movie/render_frames.h"
#include "tools/movie/still.h"

typedef struct {
    FilmSources *sources;
    Source *source; // the first
    const MovieRequest *request;
    const ExecContext *exec;
    FrameStore store;
    FrameRange range;
    FrameScan scan;
    bool overlaps; // frames are rendered while the run is simulated
} MovieBuild;

static bool choose_range(MovieBuild *build, long frames, Error *error) {
    const MovieRequest *request = build->request;
    build->range = request->range.count ? request->range : (FrameRange){0, frames, 1};
    if (request->last_requested >= frames)
        return FAIL(error, "%s: there is no frame %ld: the film's frames are 0 to %ld",
                    build->source->desc.name, request->last_requested, frames - 1);
    if (request->shards)
        build->range = frame_range_shard(build->range, request->shard, request->shards);
    return true;
}

static bool prepare_output(const MovieBuild *build, Error *error) {
    char *first = frame_store_path(&build->store, build->range.first);
    bool ok = output_file_probe(first, error);
    if (ok)
        output_file_remove_stale(first);
    free(first);
    return ok;
}

// `movie` and `simulate` leave their keyframes beside the folder that `render` fills.
static bool reuse_adjacent_run(const MovieBuild *build) {
    const char *folder = build->request->folder;
    if (!folder || build->request->keyframes_path)
        return false;
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    char *path = text_format("%.*s.tpk", (int)length, folder);
    bool found = run_cache_try_load(build->source, path, build->exec);
    free(path);
    return found;
}

static bool get_run(const MovieBuild *build, double until, Run *run, Error *error) {
    Source *source = build->source;
    const char *path = build->request->keyframes_path;
    timings_enter(PHASE_SIMULATING);
    bool ok = build->sources->count > 1
                  ? film_sources_run(build->sources, build->exec, error)
                  : (source_has_run(source) || reuse_adjacent_run(build) || !path ||
                     run_cache_update(source, path, build->exec, error)) &&
                        source_run_until(source, until, build->exec, run, error);
    timings_enter(PHASE_OTHER);
    return ok;
}

static bool ensure_run(const MovieBuild *build, Error *error) {
    return get_run(build, INFINITY, &(Run){0}, error);
}

// Which frames need rendering is not known yet, so any that the range may reach must be
// replaceable.
static bool ensure_run_before_scan(const MovieBuild *build, Error *error) {
    const MovieRequest *request = build->request;
    return (!request->folder ||
            frame_folder_check_replaceable(request->folder, request->range, error)) &&
           ensure_run(build, error);
}

// Simulates only if the stamp cannot be known without that. `frames` is 0 if it depends on the run.
static bool compute_stamp(MovieBuild *build, long frames, Error *error) {
    const FilmSources *sources = build->sources;
    if (hash_is_set(build->request->stamp.fingerprint))
        build->store.stamp = build->request->stamp;
    else if ((film_sources_need_run(sources) && !ensure_run_before_scan(build, error)) ||
             !film_sources_fingerprint(sources, &build->store.stamp, error))
        return false;
    if (build->request->has_own_framing)
        still_mark_stamp(&build->store.stamp);
    if (!frames && !build->exec->force)
        frames = frame_cache_film_length(&build->store, build->range.first);
    if (!frames &&
        !(ensure_run_before_scan(build, error) && movie_check_sources(sources, &frames, error)))
        return false;
    build->store.stamp.frames = frames;
    return frame_store_plan_shots(&build->store, sources, error) &&
           choose_range(build, frames, error);
}

// The time up to which the run is read. The frames can do without the anchor after the last.
static bool find_end_time(const MovieBuild *build, double *until, Error *error) {
    const Scene *scene = &build->source->desc.scene;
    *until = INFINITY;
    if (source_has_run(build->source) || animation_needs_whole_run(scene))
        return true;
    if (scene->shots.count) {
        *until = build->source->needed_until =
            edit_latest_time(&build->store.edit, &build->scan.outdated);
        return true;
    }
    Timeline timeline;
    bool ok = timeline_plan_ahead(&timeline, &build->source->desc, error);
    long last = build->scan.outdated.items[build->scan.outdated.count - 1];
    double shutter = scene->render.shutter / 2;
    if (ok && timeline.frames) {
        build->source->needed_until = timeline_time(&timeline, (double)last + shutter);
        *until = timeline_time(&timeline, (double)anchor_plan_horizon(scene, last) + shutter);
    }
    timeline_free(&timeline);
    return ok;
}

// Another film's frames are replaced only once the simulation has succeeded. A large simulation
// frees its memory before rendering takes any. Pieces are not known until bodies break.
static bool can_overlap(const MovieBuild *build) {
    enum { MAX_BODIES = 200000 };
    const Source *source = build->source;
    return pool_threads(build->exec->cpu.pool) > 1 && build->sources->count == 1 &&
           !source_has_run(source) && source->kind == SOURCE_SCENE &&
           !scene_can_break(&source->desc.scene) && source->desc.model.bodies.count <= MAX_BODIES &&
           build->scan.outdated.count > 1 &&
           !frame_cache_replaces_others(&build->store, &build->scan.outdated);
}

typedef struct {
    const MovieBuild *build;
    Video *video;
    double until;
} RenderStage;

static bool simulate_stage(void *context, const ExecContext *exec, Error *error) {
    const RenderStage *stage = context;
    MovieBuild build = *stage->build;
    build.exec = exec;
    return get_run(&build, stage->until, &(Run){0}, error);
}

static bool render_planned(const MovieBuild *build, Film *film, Video *video,
                           const ExecContext *exec, Error *error) {
    FrameJob job = {film, &build->store, build->scan.outdated, video, !video && !exec->force};
    return film_plan_shots(film, &job.frames, exec->progress, error) &&
           render_frames(&job, exec, error) &&
           frame_cache_verify(&build->store, build->range, error);
}

static long still_frame(const MovieBuild *build) {
    return build->request->has_own_framing ? build->range.first : -1;
}

static bool render_panels(const MovieBuild *build, Video *video, Error *error) {
    if (!ensure_run(build, error))
        return false;
    timings_enter(PHASE_BUILDING);
    Film film;
    bool ok = film_plan_panels(&film, build->sources, still_frame(build), build->exec, error) &&
              render_planned(build, &film, video, build->exec, error);
    film_free(&film);
    return ok;
}

static bool render_stage(void *context, const Run *stored, const ExecContext *exec, Error *error) {
    const RenderStage *stage = context;
    const MovieBuild *build = stage->build;
    timings_enter(PHASE_BUILDING);
    Run run = *stored;
    Modifiers *modifiers;
    Film film = {0};
    bool ok = modifiers_open(&modifiers, &run, VIEW_PICTURE, exec, error) &&
              film_plan(&film, &run, still_frame(build), error);
    if (ok)
        overlay_plan_warn(&film.uncut.single.animation.overlay_plan, &run, exec->progress);
    if (ok && build->request->still &&
        run_is_empty_at(&run, edit_time(&film.edit, build->range.first)))
        progress_warn(exec->progress, WARNING_ORDINARY,
                      "%s: no body is shown in frame %ld; choose another moment, as with --at end",
                      run.desc.name, build->range.first);
    ok = ok && render_planned(build, &film, stage->video, exec, error);
    film_free(&film);
    modifiers_close(modifiers);
    return ok;
}

static bool render_outdated(const MovieBuild *build, Video *video, Error *error) {
    RenderStage stage = {build, video};
    Run run;
    if (!build->scan.outdated.count)
        return true;
    if (build->sources->count > 1)
        return render_panels(build, video, error);
    if (!find_end_time(build, &stage.until, error))
        return false;
    if (build->overlaps)
        return live_run_overlap(build->source, &(LiveRunJob){simulate_stage, render_stage, &stage},
                                build->exec, error);
    return get_run(build, stage.until, &run, error) &&
           render_stage(&stage, &run, build->exec, error);
}

static bool trim_folder(const MovieBuild *build, Error *error) {
    // The frames after a cut-short run's end may be all that is left of the rest.
    for (size_t i = 0; i < build->sources->count; i++)
        if (build->sources->items[i].desc.is_truncated)
            return true;
    return build->request->range.count ||
           frame_folder_trim(build->request->folder, build->store.stamp.frames, error);
}

// A film that is rendered whole streams into its movie. Any other is read back from its files.
static bool build_outputs(const MovieBuild *build, Error *error) {
    Video *video = build->request->video;
    bool encodes =
        video && encode_is_needed(video, frame_store_content(&build->store), build->exec);
    bool streams = encodes && (long)build->scan.outdated.count == build->range.count;
    if (!render_outdated(build, streams ? video : NULL, error) || !trim_folder(build, error))
        return false;
    if (!encodes)
        return true;
    timings_enter(PHASE_ENCODING);
    return (streams || encode_cached_frames(&build->store, video, build->exec, error)) &&
           video_finish(video, error);
}

static bool build_range(MovieBuild *build, Error *error) {
    const MovieRequest *request = build->request;
    if (!frame_renumber_and_scan(&build->store, build->range, build->exec, &build->scan, error))
        return false;
    build->overlaps = can_overlap(build);
    if (request->keyframes_path && !build->overlaps && !ensure_run(build, error))
        return false;
    const FrameStore *store = &build->store;
    if (request->folder)
        frame_folder_mark(request->folder,
                          request->range.count
                              ? NULL
                              : &(FolderMark){store->stamp.fingerprint, store->stamp.frames,
                                              frame_store_content(store)});
    frame_cache_explain(store, &build->scan, build->exec->progress);
    return build_outputs(build, error);
}

bool movie_build_frames(FilmSources *sources, const MovieRequest *request, const ExecContext *exec,
                        Error *error) {
    MovieBuild build = {sources,
                        sources->items,
                        request,
                        exec,
                        {request->folder, request->still},
                        {request->range.first, 1, 1}};
    long frames;
    if (request->folder)
        file_guard_claim_folder(request->folder, frame_is_ours);
    bool ok = movie_check_sources(sources, &frames, error) &&
              (!frames || choose_range(&build, frames, error)) && prepare_output(&build, error) &&
              (!build.range.count || compute_stamp(&build, frames, error)) &&
              (!build.range.count || build_range(&build, error));
    free(build.scan.outdated.items);
    frame_store_free(&build.store);
    return ok;
}
