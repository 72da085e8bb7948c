#include "cli/command.h"
#include "core/base/path.h"
#include "tools/figure/time_selection.h"
#include "tools/movie/frame_ownership.h"
#include "tools/movie/movie_build.h"

#include <string.h>

// A folder with such a name would surely be a surprise.
static bool check_folder_name(const char *path, Error *error) {
    static const char *const formats[] = {".mp4", ".mkv",  ".avi",  ".webp", ".avif", ".hdr",
                                          ".eps", ".csv",  ".json", ".gif",  ".webm", ".mov",
                                          ".jpg", ".jpeg", ".bmp",  ".tif",  ".tiff", ".exr",
                                          ".ppm", ".pdf",  ".svg",  ".tpk"};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (path_has_extension(path, formats[i]))
            return FAIL(error,
                        "%s: render writes one .png file, or a folder of them; for a movie, use "
                        "topple movie",
                        path);
    return strcmp(path, "-") != 0 || FAIL(error, "render cannot write to standard output");
}

static bool choose_frames(const Call *call, MovieRequest *request, Error *error) {
    const Options *options = call->options;
    bool has_moment = options->figure.moments.count > 0;
    if (options->has_frame && options->has_frames)
        return FAIL(error, "give --frame or --frames, not both");
    if (has_moment && (options->has_frame || options->has_frames))
        return FAIL(error, "give only one of --at, --frame and --frames");
    if (request->still && (options->has_frames || options->has_shard))
        return FAIL(error, "%s: --frames and --shard need a folder; for one picture use --frame K",
                    request->still);
    if (request->still || options->has_frame || options->has_frames)
        request->range = options_range(options);
    request->last_requested = options->last;
    request->shard = options->shard;
    request->shards = options->shards;
    if (!has_moment)
        return true;
    bool ok = moments_find_frame(&options->figure, call->input, call->exec,
                                 &request->last_requested, error);
    request->range = (FrameRange){request->last_requested, 1, 1};
    return ok;
}

static bool run(const Call *call, Error *error) {
    char *path = command_output(call, "");
    bool is_still = path_has_extension(path, ".png") || path_is_stream(path);
    MovieRequest request = {.still = is_still ? path : NULL, .folder = is_still ? NULL : path};
    bool ok = check_folder_name(path, error) &&
              (!is_still || command_claim(call, path, frame_is_ours, error)) &&
              choose_frames(call, &request, error) &&
              movie_build_frames(call->input, &request, call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

const Command RENDER_COMMAND = {
    .name = "render",
    .summary = "ray-trace one picture, or a folder of frames",
    .usage = "INPUT [-o DIR | -o FILE.png]",
    .description =
        "Renders a scene, keyframes or a trajectory to DIR/frame_00000.png and so on, or one\n"
        "frame to FILE.png: the first, unless --frame or --at says. DIR is out/NAME unless given.",
    .example = "topple render out/house.tpk -o crash.png --at first-impact+0.5 --samples 16",
    .takes = TAKES_OUTPUT | TAKES_SET | TAKES_LOOK | TAKES_FPS | TAKES_RANGE | TAKES_TIMINGS |
             TAKES_RUNS,
    .reads = READS_RUN,
    .run = run,
};
