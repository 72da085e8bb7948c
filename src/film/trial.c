#include "film/trial.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "film/reel.h"
#include "film/shoot.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// A slot's first frame takes new memory. In Phong mode, its first two keep nothing of the last.
typedef struct {
    const Reporter *outer;
    ReelTally tally;
    long cold_rounds, cold_frames;
    double warm_at;
} Stopwatch;

static bool note_progress(void *context, const char *stage, long done, long total) {
    Stopwatch *watch = context;
    long cold_frames = watch->cold_rounds * (long)watch->tally.slots;
    if (!watch->cold_frames && done == cold_frames && total >= 2 * cold_frames) {
        watch->cold_frames = cold_frames;
        watch->warm_at = clock_seconds();
    }
    Error ignored;
    return reporter_progress(watch->outer, stage, 0, 1, &ignored);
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
    bool ok = video_open(*path, shoot_video_format(scene, trial->quality), video, error);
    unlink(*path);
    return ok;
}

// Moves `end` on by the encoder's last work, but not by any wait for the disk: a film has that
// once, and it would be charged to every few frames.
static bool finish_movie(Video *video, double *end, Error *error) {
    clock_t before = clock();
    bool ok = video_finish(video, error);
    *end += fmin(clock_seconds() - *end, (double)(clock() - before) / CLOCKS_PER_SEC);
    return ok;
}

// In Phong mode a frame costs less after one like it, so they come in bursts.
static void choose_frames(const Trial *trial, RenderMode mode, Indices *frames) {
    enum { BURSTS = 6 };
    long bursts = mode == MODE_PHONG && trial->count > BURSTS ? BURSTS : trial->count;
    long skipped = trial->range.count - trial->count;
    for (long i = 0; i < trial->count; i++) {
        long burst = i * bursts / trial->count;
        long index = i + skipped * (2 * burst + 1) / (2 * bursts);
        ARRAY_PUSH(*frames, (uint32_t)range_frame(trial->range, index));
    }
}

bool trial_run(const Trial *trial, const Director *director, const Studio *studio,
               TrialResult *result, Error *error) {
    const Scene *scene = &director->input->scene;
    long count = trial->count;
    Stopwatch watch = {studio->reporter, .cold_rounds = scene->render.mode == MODE_PHONG ? 2 : 1};
    Studio timed = {studio->machine, &(Reporter){&watch, note_progress, NULL}};
    Reel reel = {director, &(FrameStore){.still = "/dev/null"}, .tally = &watch.tally};
    choose_frames(trial, scene->render.mode, &reel.frames);
    char *path = NULL;
    double opening = clock_seconds();
    bool ok = !trial->movie_extension || open_movie(trial, scene, &path, &reel.video, error);
    double start = clock_seconds();
    ok = ok && reel_render(&reel, &timed, error);
    double end = clock_seconds();
    ok = ok && (!reel.video || finish_movie(reel.video, &end, error));
    double warm = (end - watch.warm_at) / (double)(count - watch.cold_frames);
    double whole = end - start + warm * (double)(trial->range.count - count);
    struct stat movie = {0};
    if (ok && path && stat(path, &movie) == 0)
        unlink(path);
    *result = (TrialResult){start - opening, whole / (double)trial->range.count,
                            (double)watch.tally.png_bytes / (double)count,
                            (double)movie.st_size / (double)count};
    video_close(reel.video);
    free(path);
    free(reel.frames.items);
    return ok;
}
