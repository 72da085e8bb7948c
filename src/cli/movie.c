#include "cli/command.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/movie_ownership.h"

static bool run(const Call *call, Error *error) {
    VideoQuality quality = command_video_quality(call);
    char *path = command_output(call, video_extension(quality.codec));
    bool ok = command_claim(call, path, movie_is_ours, error) &&
              movie_build(call->input, path, quality, call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

const Command MOVIE_COMMAND = {
    .name = "movie",
    .summary = "simulate, render and encode, in one go",
    .usage = "INPUT [-o out/NAME.mp4]",
    .description =
        "Makes a movie of a scene (.json), keyframes (.tpk) or a trajectory. Beside NAME.mp4 it\n"
        "leaves the frames in NAME/ and, from a scene, the keyframes in NAME.tpk. For another\n"
        "format, end the name in .webm or .gif. For a quick look, add\n"
        "--size 640x360 --fps 30 --quality draft.",
    .example = "topple movie house.json --size 1280x720 --set bodies.ball.mass=9000",
    .takes = TAKES_OUTPUT | TAKES_SET | TAKES_LOOK | TAKES_FPS | TAKES_VIDEO | TAKES_TIMINGS |
             TAKES_RUNS,
    .reads = READS_RUN_TO_SAVE,
    .run = run,
};
