// The `encode` command: a folder of numbered PNGs to a movie.
#include "tools/movie/encode.h"
#include "cli/command.h"
#include "cli/options/frames.h"
#include "core/base/text.h"
#include "tools/movie/movie_ownership.h"
#include "tools/movie/movie_paths.h"

#include <string.h>

typedef struct {
    GeneralOptions general;
    Rate fps;
    FrameOptions frames;
    VideoQuality video;
    bool allow_mixed;
} EncodeOptions;

static char *default_movie_path(const char *folder, const char *extension) {
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    bool is_nameless = length == 0 || strchr("./", folder[length - 1]);
    return text_format(is_nameless ? "%.*s/movie%s" : "%.*s%s", (int)length, folder, extension);
}

// An OwnershipTest.
static bool is_this_folders_movie(const char *path, Error *why) {
    char *frames_folder = movie_find_own_folder(path);
    bool ok = frames_folder ? FAIL(why, "it was made from the frames in %s", frames_folder)
                            : movie_is_ours(path, why);
    free(frames_folder);
    return ok;
}

static bool execute(Call *call, void *values, Error *error) {
    EncodeOptions *options = values;
    VideoQuality quality = options->video;
    quality.progress = call->exec.progress;
    char *path = call->general->output
                     ? text_format("%s", call->general->output)
                     : default_movie_path(command_input(call), video_extension(quality.codec));
    SequenceRequest request = {command_input(call), options->fps,
                               .allow_mixed = options->allow_mixed};
    if (options->frames.has_frames)
        request.range = frame_options_range(&options->frames);
    bool ok = command_claim(call, path, is_this_folders_movie, error) &&
              encode_folder(&request, path, quality, &call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

static const Option MIXED[] = {
    {"--allow-mixed", NULL, "join frames of different runs", NULL,
     offsetof(EncodeOptions, allow_mixed)},
};
static const OptionTable MIXED_OPTIONS = OPTION_TABLE(MIXED, NULL);

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    {&FPS_OPTIONS, offsetof(EncodeOptions, fps)},
    {&FRAMES_OPTIONS, offsetof(EncodeOptions, frames)},
    {&MIXED_OPTIONS},
    {&VIDEO_OPTIONS, offsetof(EncodeOptions, video)},
    {&FORCE_OPTIONS},
    {0},
};

const Command ENCODE_COMMAND = {
    .name = "encode",
    .summary = "turn a folder of numbered PNGs into a movie",
    .usage = "DIR [-o DIR.mp4]",
    .description =
        "Encodes any program's numbered PNGs, at the rate that topple stored in them, or\n"
        "else 30 a second. A gap, a damaged frame, a change of size and frames of different\n"
        "runs are errors. The output's name ends in .mp4, .webm or .gif.",
    .example = "topple encode out/house -o small.mp4 --preset slow --crf 24",
    .inputs = INPUTS_ONE,
    .options_size = sizeof(EncodeOptions),
    .groups = GROUPS,
    .execute = execute,
};
