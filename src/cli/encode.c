#include "tools/movie/encode.h"
#include "cli/command.h"
#include "core/base/text.h"
#include "tools/movie/movie_ownership.h"

#include <string.h>

static char *movie_beside(const char *folder, const char *extension) {
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    bool is_nameless = length == 0 || strchr("./", folder[length - 1]);
    return text_format(is_nameless ? "%.*s/movie%s" : "%.*s%s", (int)length, folder, extension);
}

static bool run(const Call *call, Error *error) {
    const Options *options = call->options;
    VideoQuality quality = command_video_quality(call);
    char *path = options->output ? text_format("%s", options->output)
                                 : movie_beside(options->input, video_extension(quality.codec));
    SequenceRequest request = {options->input, options->flags.fps,
                               .allow_mixed = options->allow_mixed};
    if (options->has_frames)
        request.range = options_range(options);
    bool ok = command_claim(call, path, movie_is_ours, error) &&
              encode_folder(&request, path, quality, call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

const Command ENCODE_COMMAND = {
    .name = "encode",
    .summary = "turn a folder of numbered PNGs into a movie",
    .usage = "DIR [-o DIR.mp4]",
    .description =
        "Encodes any program's numbered PNGs, at the rate that topple stored in them, or\n"
        "else 30 a second. A gap, a damaged frame, a change of size and frames of different\n"
        "runs are errors. The output's name ends in .mp4, .webm or .gif.",
    .example = "topple encode out/house -o small.mp4 --preset slow --crf 24",
    .takes = TAKES_OUTPUT | TAKES_FPS | TAKES_VIDEO | TAKES_SERIES,
    .reads = READS_FOLDER,
    .run = run,
};
