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
    TimeEstimate estimate;
    FrameJobStats stats;
} Stopwatch;

static bool record_finish_time(void *context, const char *stage, long done, long total) {
    Stopwatch *watch = context;
    if (done > 0 && total == (long)watch->estimate.frames.count)
        watch->estimate.finish_times[done - 1] =
            clock_seconds() - watch->start - watch->stats.anchors.spent;
    Error ignored;
    return progress_update(watch->outer, stage, 0, 1, &ignored);
}

static bool open_movie(const TimingProbe *probe, const Scene *scene, char **path, Video **video,
                       Error *error) {
    const char *folder = path_scratch_folder();
    *path = text_format("%s/topple-XXXXXX%s", folder, probe->movie_extension);
    int descriptor = mkstemps(*path, (int)strlen(probe->movie_extension));
    if (descriptor < 0)
        return FAIL(error, "a scratch file in %s (see TMPDIR): cannot write: %s", folder,
                    strerror(errno));
    close(descriptor);
    return file_guard_claim(*path, NULL, error) && output_file_remove(*path, error) &&
           video_open(*path, movie_video_format(scene, probe->quality), video, error);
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

bool timing_probe_run(const TimingProbe *probe, const Film *film, const ExecContext *exec,
                      TimingResult *result, Error *error) {
    const RunDesc *desc = &film->uncut.single.run.desc;
    Stopwatch watch = {exec->progress, .estimate = {time_estimate_reuse(desc), probe->range}};
    TimeEstimate *estimate = &watch.estimate;
    time_estimate_choose_frames(estimate, probe->count, pool_threads(exec->cpu.pool));
    estimate->finish_times = memory_new(estimate->frames.count, sizeof *estimate->finish_times);
    ExecContext timed = {exec->cpu, &(Progress){&watch, record_finish_time, NULL}};
    FrameJob job = {film, &(FrameStore){.still = "/dev/null"}, .frames = estimate->frames,
                    .stats = &watch.stats};
    char *path = NULL;
    double opening = clock_seconds(), finishing = 0, count = (double)probe->count;
    bool ok = !probe->movie_extension || open_movie(probe, &desc->scene, &path, &job.video, error);
    watch.start = clock_seconds();
    ok = ok && render_frames(&job, &timed, error) &&
         (!job.video || finish_movie(job.video, &finishing, error));
    struct stat movie = {0};
    if (ok && path && stat(path, &movie) == 0)
        ok = output_file_remove(path, error);
    estimate->slots = watch.stats.slots;
    estimate->anchors = watch.stats.anchors;
    if (ok)
        *result = (TimingResult){
            watch.start - opening,
            time_estimate_total_seconds(estimate) / (double)probe->range.count + finishing / count,
            (double)watch.stats.png_bytes / count, (double)movie.st_size / count,
            (clock_seconds() - watch.start) / count};
    video_close(job.video);
    free(path);
    free(estimate->frames.items);
    free(estimate->finish_times);
    return ok;
}
