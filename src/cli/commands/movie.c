// The `movie` command: simulates, renders and encodes.
#include "cli/commands/film_options.h"
#include "cli/options/frames.h"
#include "tools/movie/movie_build.h"
#include "tools/movie/movie_ownership.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    CaseRequest panels;
    VideoQuality video;
} MovieOptions;

static bool make_movie(Call *call, const MovieOptions *options, FilmSources *sources,
                       Error *error) {
    VideoQuality quality = options->video;
    quality.progress = call->exec.progress;
    char *path = command_output(call, video_extension(quality.codec));
    bool ok = command_claim(call, path, movie_is_ours, error) &&
              movie_build(sources, path, quality, &call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

static bool execute(Call *call, void *values, Error *error) {
    MovieOptions *options = values;
    FilmSources sources;
    bool ok =
        film_options_open(call, &options->source, &options->panels, USE_SAVING, &sources, error) &&
        make_movie(call, options, &sources, error);
    film_sources_close(&sources);
    return ok;
}

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    LOOK_GROUP(MovieOptions),
    SOURCE_GROUPS(MovieOptions),
    FPS_GROUP(MovieOptions),
    {&PANEL_OPTIONS, offsetof(MovieOptions, panels)},
    {&VIDEO_OPTIONS, offsetof(MovieOptions, video)},
    {&RUNS_OPTIONS},
    {&TIMINGS_OPTIONS},
    {&FORCE_OPTIONS},
    {0},
};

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
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(MovieOptions),
    .groups = GROUPS,
    .execute = execute,
};
