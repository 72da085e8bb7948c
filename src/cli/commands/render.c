// The `render` command: one picture, or a folder of frames.
#include "cli/commands/film_options.h"
#include "cli/options/frames.h"
#include "core/base/path.h"
#include "core/model/input_limits.h"
#include "tools/figure/time_selection.h"
#include "tools/movie/frame_ownership.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/still.h"

#include <string.h>

typedef struct {
    long index, count; // the count is 0 without --shard
} Shard;

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    CaseRequest panels;
    FrameOptions frames;
    StringList times;
    StillFraming framing;
    Shard shard;
} RenderOptions;

// A name with a file format's extension was not meant as a folder.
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

static bool choose_frames(Call *call, const RenderOptions *options, FilmSources *sources,
                          MovieRequest *request, Error *error) {
    const FrameOptions *frames = &options->frames;
    bool has_time = options->times.count > 0;
    if (frames->has_frame && frames->has_frames)
        return FAIL(error, "give --frame or --frames, not both");
    if (has_time && (frames->has_frame || frames->has_frames))
        return FAIL(error, "give only one of --at, --frame and --frames");
    if (request->still && (frames->has_frames || options->shard.count))
        return FAIL(error, "%s: --frames and --shard need a folder; for one picture use --frame K",
                    request->still);
    if (!request->still && options->framing == FRAMING_OWN)
        return FAIL(error, "--framing own is for one picture, -o FILE.png; a folder holds a film");
    request->has_own_framing = request->still && still_has_own_framing(sources, options->framing);
    if (request->still || frames->has_frame || frames->has_frames)
        request->range = frame_options_range(frames);
    request->last_requested = frames->last;
    request->shard = options->shard.index;
    request->shards = options->shard.count;
    if (!has_time)
        return true;
    FigureRequest figure = {.times = options->times};
    bool ok =
        time_selection_find_frame(&figure, sources, &call->exec, &request->last_requested, error);
    request->range = (FrameRange){request->last_requested, 1, 1};
    return ok;
}

static bool render(Call *call, const RenderOptions *options, FilmSources *sources, Error *error) {
    char *path = command_output(call, "");
    bool is_still = path_has_extension(path, ".png") || path_is_stream(path);
    MovieRequest request = {.still = is_still ? path : NULL, .folder = is_still ? NULL : path};
    bool ok = check_folder_name(path, error) &&
              (!is_still || command_claim(call, path, frame_is_ours, error)) &&
              choose_frames(call, options, sources, &request, error) &&
              movie_build_frames(sources, &request, &call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

static bool execute(Call *call, void *values, Error *error) {
    RenderOptions *options = values;
    FilmSources sources;
    bool ok = film_options_open(call, &options->source, &options->panels, USE_RENDERING, &sources,
                                error) &&
              render(call, options, &sources, error);
    film_sources_close(&sources);
    return ok;
}

static bool parse_shard(const Option *option, const char *text, void *member, Error *error) {
    (void)option;
    Shard *shard = member;
    return (text_parse_count(&text, MAX_FRAMES, &shard->index) && option_take_char(&text, '/') &&
            text_parse_count(&text, MAX_FRAMES, &shard->count) && !*text &&
            shard->index < shard->count) ||
           FAIL(error, "I/N, such as 0/4, with I from 0 to N-1");
}

static const Option SHARD[] = {
    {"--shard", "I/N", "only block I, from 0, of N equal blocks", parse_shard},
};
static const OptionTable SHARD_OPTIONS = OPTION_TABLE(SHARD, NULL);

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    LOOK_GROUP(RenderOptions),
    SOURCE_GROUPS(RenderOptions),
    FPS_GROUP(RenderOptions),
    {&PANEL_OPTIONS, offsetof(RenderOptions, panels)},
    {&FRAME_OPTIONS, offsetof(RenderOptions, frames)},
    {&FRAMES_OPTIONS, offsetof(RenderOptions, frames)},
    {&TIME_OPTIONS, offsetof(RenderOptions, times)},
    {&FRAMING_OPTIONS, offsetof(RenderOptions, framing)},
    {&SHARD_OPTIONS, offsetof(RenderOptions, shard)},
    {&RUNS_OPTIONS},
    {&TIMINGS_OPTIONS},
    {&FORCE_OPTIONS},
    {0},
};

const Command RENDER_COMMAND = {
    .name = "render",
    .summary = "ray-trace one picture, or a folder of frames",
    .usage = "INPUT [-o DIR | -o FILE.png]",
    .description =
        "Renders a scene, keyframes or a trajectory to DIR/frame_00000.png and so on, or one\n"
        "frame to FILE.png: the first, unless --frame or --at says. DIR is out/NAME unless given.",
    .example = "topple render out/house.tpk -o crash.png --at first-impact+0.5 --samples 16",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(RenderOptions),
    .groups = GROUPS,
    .execute = execute,
};
