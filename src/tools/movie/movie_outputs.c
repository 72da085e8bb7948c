// Chooses and claims a whole movie's files, and then builds them.
#include "core/base/path.h"
#include "core/base/timings.h"
#include "run/run_cache.h"
#include "run/run_file.h"
#include "tools/movie/fingerprint.h"
#include "tools/movie/frame_folder.h"
#include "tools/movie/frame_ownership.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/movie_paths.h"

static bool claim_keyframes(const Source *source, const MovieRequest *request, Error *error) {
    if (path_is_stream(request->keyframes_path))
        return FAIL(error, "%s: cannot keep keyframes in a device or a pipe",
                    request->keyframes_path);
    FolderContents frames = frame_folder_inspect(request->folder, (Hash){0});
    char *motion = fingerprint_motion_digits(&frames.stamp);
    bool ok = run_file_claim(request->keyframes_path, source, motion, error);
    free(motion);
    return ok;
}

bool movie_build(FilmSources *sources, const char *path, VideoQuality quality,
                 const ExecContext *outer, Error *error) {
    Source *source = sources->items;
    PngStamp stamp = {0};
    if (!film_sources_need_run(sources) && !film_sources_fingerprint(sources, &stamp, error))
        return false;
    ExecContext own = *outer, *exec = &own;
    char *runs = path_with_extension(path, ".runs");
    if (sources->count > 1 && !exec->cache_folder)
        exec->cache_folder = runs;
    char *folder = movie_frame_folder(path, stamp.fingerprint);
    char *keyframes = movie_keyframes_path(path, folder);
    char *default_keyframes = path_with_extension(path, ".tpk");
    bool has_own_keyframes = strcmp(keyframes, default_keyframes) != 0;
    if (movie_is_own_folder(path, folder))
        progress_note(exec->progress, "%s: its frames go in %s, to spare another movie's", path,
                      folder);
    bool keeps_run = source->kind != SOURCE_KEYFRAMES && !exec->cache_folder &&
                     !(has_own_keyframes && run_cache_try_load(source, default_keyframes, exec));
    free(default_keyframes);
    MovieRequest request = {
        .folder = folder, .keyframes_path = keeps_run ? keyframes : NULL, .stamp = stamp};
    long frames;
    bool ok = movie_check_sources(sources, &frames, error);
    timings_enter(PHASE_ENCODING);
    ok = ok && (!keeps_run || claim_keyframes(source, &request, error)) &&
         video_open(path, movie_video_format(&source->desc.scene, quality), &request.video, error);
    timings_enter(PHASE_OTHER);
    ok = ok && movie_build_frames(sources, &request, exec, error);
    timings_enter(PHASE_ENCODING);
    video_close(request.video);
    timings_enter(PHASE_OTHER);
    free(folder);
    free(keyframes);
    free(runs);
    return ok;
}
