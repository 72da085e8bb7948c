#include "tools/movie/timing_probe.h"

#include "core/base/clock.h"
#include "core/base/file_guard.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/render_frames.h"
#include "tools/movie/time_estimate.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    const Progress *outer;
    double start;
    Forecast forecast;
} Stopwatch;

static bool note_progress(void *context, const char *stage, long done, long total) {
    Stopwatch *watch = context;
    if (done > 0 && total == (long)watch->forecast.frames.count)
        watch->forecast.done_at[done - 1] = clock_seconds() - watch->start;
    Error ignored;
    return progress_update(watch->outer, stage, 0, 1, &ignored);
}

static bool open_movie(const Trial *trial, const Scene *scene, char **path, Video **video,
                       Error *error) {
    const char *folder = path_scratch_folder();
    *path = text_format("%s/topple-XXXXXX%s", folder, trial->movie_extension);
    int descriptor = mkstemps(*path, (int)strlen(trial->movie_extension));
    if (descriptor < 0)
        return FAIL(error, "a scratch file in %s (see TMPDIR): cannot write: %s", folder,
                    strerror(errno));
    close(descriptor);
    return file_guard_claim(*path, NULL, error) && output_file_remove(*path, error) &&
           video_open(*path, shoot_video_format(scene, trial->quality), video, error);
}

// Times the encoder's last work, but not any wait for the disk: a film has that once, and it would
// be charged to every few frames.
static bool finish_movie(Video *video, double *seconds, Error *error) {
    double start = clock_seconds();
    clock_t before = clock();
    bool ok = video_finish(video, error);
    *seconds = fmin(clock_seconds() - start, (double)(clock() - before) / CLOCKS_PER_SEC);
    return ok;
}

bool trial_run(const Trial *trial, const CameraAnimation *animation, const ExecContext *exec,
               TrialResult *result, Error *error) {
    const Scene *scene = &animation->input->scene;
    Stopwatch watch = {exec->progress, .forecast = {scene->render.mode, trial->range}};
    Forecast *forecast = &watch.forecast;
    forecast_choose_frames(forecast, trial->count, pool_threads(exec->cpu.pool));
    forecast->done_at = memory_new(forecast->frames.count, sizeof *forecast->done_at);
    ExecContext timed = {exec->cpu, &(Progress){&watch, note_progress, NULL}};
    ReelTally tally = {0};
    FrameJob reel = {animation, &(FrameStore){.still = "/dev/null"}, .frames = forecast->frames,
                     .tally = &tally};
    char *path = NULL;
    double opening = clock_seconds(), finishing = 0, count = (double)trial->count;
    bool ok = !trial->movie_extension || open_movie(trial, scene, &path, &reel.video, error);
    watch.start = clock_seconds();
    ok = ok && reel_render(&reel, &timed, error) &&
         (!reel.video || finish_movie(reel.video, &finishing, error));
    struct stat movie = {0};
    if (ok && path && stat(path, &movie) == 0)
        ok = output_file_remove(path, error);
    forecast->slots = tally.slots;
    if (ok)
        *result = (TrialResult){watch.start - opening,
                                forecast_film_seconds(forecast) / (double)trial->range.count +
                                    finishing / count,
                                (double)tally.png_bytes / count, (double)movie.st_size / count};
    video_close(reel.video);
    free(path);
    free(forecast->frames.items);
    free(forecast->done_at);
    return ok;
}
