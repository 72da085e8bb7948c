#include "tools/movie/movie_build.h"

#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/base/timings.h"
#include "run/run_cache.h"
#include "run/run_file.h"
#include "run/simulate.h"
#include "tools/movie/encode.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_cache.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/movie_paths.h"

typedef struct {
    Input *input;
    const MovieRequest *shoot;
    const ExecContext *exec;
    FrameStore store;
    FrameRange range;
    FrameScan scan;
} Work;

bool shoot_check(const Input *input, long *frames, Error *error) {
    Timeline timeline = {0};
    bool ok = animation_check(input, error) && timeline_plan(&timeline, input, error);
    *frames = timeline.frames;
    timeline_free(&timeline);
    return ok;
}

static bool choose_range(Work *work, long frames, Error *error) {
    const MovieRequest *shoot = work->shoot;
    work->range = shoot->range.count ? shoot->range : (FrameRange){0, frames, 1};
    if (shoot->last_asked >= frames)
        return FAIL(error, "%s: there is no frame %ld: the film's frames are 0 to %ld",
                    work->input->name, shoot->last_asked, frames - 1);
    if (shoot->shards)
        work->range = range_shard(work->range, shoot->shard, shoot->shards);
    return true;
}

static bool prepare_output(const Work *work, Error *error) {
    char *first = frame_store_path(&work->store, work->range.first);
    bool ok = output_file_probe(first, error);
    if (ok)
        output_file_sweep(first);
    free(first);
    return ok;
}

static bool check_due_frames(const Work *work, Error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < work->scan.due.count; i++) {
        char *path = frame_store_path(&work->store, work->scan.due.items[i]);
        ok = file_guard_permits(path, error);
        free(path);
    }
    return ok;
}

// `movie` and `simulate` leave their keyframes beside the folder that `render` fills.
static bool borrow_neighbour(const Work *work) {
    const char *folder = work->shoot->folder;
    if (!folder || work->shoot->keyframes_path)
        return false;
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    char *path = text_format("%.*s.tpk", (int)length, folder);
    bool found = kept_run_borrow(work->input, path, work->exec);
    free(path);
    return found;
}

static bool have_run(const Work *work, double until, Error *error) {
    timings_enter(PHASE_SIMULATING);
    bool ok = input_has_keyframes(work->input) || borrow_neighbour(work) ||
              input_simulate(work->input, work->shoot->keyframes_path, until, work->exec, error);
    timings_enter(PHASE_OTHER);
    return ok;
}

// Which frames are due is not known yet, so any that the range may reach must be replaceable.
static bool have_run_early(const Work *work, Error *error) {
    const MovieRequest *shoot = work->shoot;
    return (!shoot->folder || frame_folder_check(shoot->folder, shoot->range, error)) &&
           have_run(work, INFINITY, error);
}

// Simulates only if the stamp cannot be known without that. `frames` is 0 if it waits on the run.
static bool find_stamp(Work *work, long frames, Error *error) {
    const Input *input = work->input;
    if ((fingerprint_needs_run(input) && !have_run_early(work, error)) ||
        !fingerprint_film(input, &work->store.stamp, error))
        return false;
    if (!frames && !work->exec->forces)
        frames = stocktake_film_length(&work->store, work->range.first);
    if (!frames && !(have_run_early(work, error) && shoot_check(input, &frames, error)))
        return false;
    work->store.stamp.frames = frames;
    return choose_range(work, frames, error);
}

// The time up to which the run is needed.
static bool find_last_moment(const Work *work, double *until, Error *error) {
    const Scene *scene = &work->input->scene;
    *until = INFINITY;
    if (input_has_keyframes(work->input) || animation_needs_whole_run(scene))
        return true;
    Timeline timeline;
    bool ok = timeline_plan(&timeline, work->input, error);
    if (ok && timeline.frames)
        *until = timeline_time(&timeline, work->scan.due.items[work->scan.due.count - 1] +
                                              scene->render.shutter / 2);
    timeline_free(&timeline);
    return ok;
}

static bool render_due(const Work *work, Video *video, Error *error) {
    double until;
    if (!work->scan.due.count)
        return true;
    if (!find_last_moment(work, &until, error) || !have_run(work, until, error))
        return false;
    timings_enter(PHASE_BUILDING);
    CameraAnimation animation;
    FrameJob reel = {&animation, &work->store, work->scan.due, video,
                     !video && !work->exec->forces};
    bool ok = animation_plan(&animation, work->input, error);
    if (ok)
        overlay_plan_warn(&animation.overlay_plan, work->input, work->exec->progress);
    ok = ok && reel_render(&reel, work->exec, error) &&
         stocktake_confirm(&work->store, work->range, error);
    animation_free(&animation);
    return ok;
}

static bool tidy_folder(const Work *work, Error *error) {
    // The frames after a cut-short run's end may be all that is left of the rest.
    return work->shoot->range.count || !input_is_whole(work->input) ||
           frame_folder_trim(work->shoot->folder, work->store.stamp.frames, error);
}

// A film that is rendered whole streams into its movie. Any other is read back from its files.
static bool make_film(const Work *work, Error *error) {
    const PngStamp *stamp = &work->store.stamp;
    Video *video = work->shoot->video;
    bool encodes =
        video && encode_is_due(video, series_content(stamp, 0, stamp->frames), work->exec);
    bool streams = encodes && (long)work->scan.due.count == work->range.count;
    if (!render_due(work, streams ? video : NULL, error) || !tidy_folder(work, error))
        return false;
    if (!encodes)
        return true;
    timings_enter(PHASE_ENCODING);
    return (streams || encode_film(work->shoot->folder, stamp, video, work->exec, error)) &&
           video_finish(video, error);
}

bool shoot_frames(Input *input, const MovieRequest *shoot, const ExecContext *exec, Error *error) {
    Work work = {input, shoot, exec, {shoot->folder, shoot->still}, {shoot->range.first, 1, 1}};
    long frames;
    if (shoot->folder)
        file_guard_claim_folder(shoot->folder, frame_is_ours);
    if (!shoot_check(input, &frames, error) || (frames && !choose_range(&work, frames, error)) ||
        !prepare_output(&work, error) || (work.range.count && !find_stamp(&work, frames, error)))
        return false;
    if (!work.range.count)
        return true;
    bool ok = stocktake(&work.store, work.range, exec, &work.scan, error) &&
              check_due_frames(&work, error) &&
              (!shoot->keyframes_path || have_run(&work, INFINITY, error));
    if (ok) {
        if (shoot->folder)
            frame_folder_mark(shoot->folder, shoot->range.count ? NULL : &work.store.stamp);
        frame_cache_explain(&work.store, &work.scan, exec->progress);
    }
    ok = ok && make_film(&work, error);
    free(work.scan.due.items);
    return ok;
}

static bool claim_keyframes(const Input *input, const MovieRequest *shoot, Error *error) {
    if (path_is_stream(shoot->keyframes_path))
        return FAIL(error, "%s: cannot keep keyframes in a device or a pipe",
                    shoot->keyframes_path);
    FolderContents frames = frame_folder_inspect(shoot->folder, (Hash){0});
    char *motion = fingerprint_motion_digits(&frames.stamp);
    bool ok = run_file_claim(shoot->keyframes_path, input, motion, error);
    free(motion);
    return ok;
}

bool shoot_movie(Input *input, const char *path, VideoQuality quality, const ExecContext *exec,
                 Error *error) {
    PngStamp stamp = {0};
    if (!fingerprint_needs_run(input) && !fingerprint_film(input, &stamp, error))
        return false;
    char *folder = movie_frame_folder(path, stamp.fingerprint);
    char *keyframes = movie_keyframes_path(path, folder);
    char *usual_keyframes = path_with_extension(path, ".tpk");
    bool is_apart = strcmp(keyframes, usual_keyframes) != 0;
    if (is_apart)
        progress_note(exec->progress, "%s: its frames go in %s, to spare another movie's", path,
                      folder);
    bool keeps_run = input->is_scene && !exec->runs &&
                     !(is_apart && kept_run_borrow(input, usual_keyframes, exec));
    free(usual_keyframes);
    MovieRequest shoot = {.folder = folder, .keyframes_path = keeps_run ? keyframes : NULL};
    long frames;
    bool ok = shoot_check(input, &frames, error);
    timings_enter(PHASE_ENCODING);
    ok = ok && (!keeps_run || claim_keyframes(input, &shoot, error)) &&
         video_open(path, shoot_video_format(&input->scene, quality), &shoot.video, error);
    timings_enter(PHASE_OTHER);
    ok = ok && shoot_frames(input, &shoot, exec, error);
    timings_enter(PHASE_ENCODING);
    video_close(shoot.video);
    timings_enter(PHASE_OTHER);
    free(folder);
    free(keyframes);
    return ok;
}
