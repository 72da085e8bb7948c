// The `check` command: validates a source without simulating it.
#include "cli/command.h"
#include "core/base/number_text.h"
#include "core/base/text.h"
#include "run/simulate.h"
#include "run/source_run.h"
#include "tools/movie/movie_build.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
} CheckOptions;

static bool execute(Call *call, void *values, Error *error) {
    CheckOptions *options = values;
    if (!command_open_source(call, &options->source, USE_RENDERING, error))
        return false;
    Source *source = &call->source;
    long frames;
    if (!movie_check_source(source, &frames, error) || !source_verify(source, error))
        return false;
    // Whether there is a cell, or a body to select, shows only in keyframes.
    if (source->kind != SOURCE_SCENE && source->desc.scene.display &&
        !source_shown_run(source, VIEW_PICTURE, &call->exec, &(Run){0}, error))
        return false;

    simulate_warn_of_start(source, &call->exec);
    char count[NUMBER_TEXT_BYTES];
    snprintf(count, sizeof count, "%ld", frames);
    if (!call->general->quiet)
        printf("%s: %s (bodies: %zu, frames: %s)\n", source->desc.name,
               source->desc.is_truncated ? "cut short" : "ok",
               source->desc.model.bodies.count - source->desc.has_floor,
               frames ? count : "known once it is simulated");
    return true;
}

static const OptionGroup GROUPS[] = {
    LOOK_GROUP(CheckOptions),
    SOURCE_GROUPS(CheckOptions),
    FPS_GROUP(CheckOptions),
    {0},
};

const Command CHECK_COMMAND = {
    .name = "check",
    .summary = "validate a scene without simulating it",
    .usage = "INPUT",
    .description = "Checks every key of a scene, runs its generators and warns of overlaps. For\n"
                   "keyframes, it reads the whole file and tests its checksums.",
    .example = "topple check house.json",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(CheckOptions),
    .groups = GROUPS,
    .execute = execute,
};
