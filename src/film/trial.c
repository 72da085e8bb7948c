#include "film/trial.h"

#include "base/clock.h"
#include "base/text.h"
#include "film/reel.h"
#include "film/shoot.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// Each thread's first frame takes new memory, and has no frame before it to build on.
typedef struct {
    const Reporter *outer;
    long first_frames;
    double warm_at;
} Stopwatch;

static bool note_progress(void *context, const char *stage, long done, long total) {
    Stopwatch *watch = context;
    (void)total;
    if (done == watch->first_frames && !watch->warm_at)
        watch->warm_at = clock_seconds();
    Error ignored;
    return reporter_progress(watch->outer, stage, 0, 1, &ignored);
}

static bool open_movie(const Trial *trial, const Scene *scene, char **path, Video **video,
                       Error *error) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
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

bool trial_run(const Trial *trial, const Director *director, const Studio *studio,
               TrialResult *result, Error *error) {
    long count = trial->count, threads = pool_threads(studio->machine.pool);
    Stopwatch watch = {studio->reporter, count >= 4 * threads ? threads : 0};
    Studio timed = {studio->machine, &(Reporter){&watch, note_progress, NULL}};
    uint64_t bytes = 0;
    Reel reel = {director, &(FrameStore){.still = "/dev/null"}, .bytes = &bytes};
    for (long i = 0; i < count; i++)
        ARRAY_PUSH(reel.frames, (uint32_t)range_frame(
                                    trial->range, (2 * i + 1) * trial->range.count / (2 * count)));
    char *path = NULL;
    double start = clock_seconds();
    bool ok = (!trial->movie_extension ||
               open_movie(trial, &director->input->scene, &path, &reel.video, error)) &&
              reel_render(&reel, &timed, error) && (!reel.video || video_finish(reel.video, error));
    double end = clock_seconds(),
           each = (end - watch.warm_at) / (double)(count - watch.first_frames);
    struct stat movie = {0};
    if (ok && path && stat(path, &movie) == 0)
        unlink(path);
    *result = (TrialResult){fmax(end - start - each * (double)count, 0), each,
                            (double)bytes / (double)count, (double)movie.st_size / (double)count};
    video_close(reel.video);
    free(path);
    free(reel.frames.items);
    return ok;
}
