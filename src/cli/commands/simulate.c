// The `simulate` command: a scene to keyframes.
#include "cli/command.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
} SimulateOptions;

static bool execute(Call *call, void *values, Error *error) {
    SimulateOptions *options = values;
    if (!command_open_source(call, &options->source, USE_STORING, error))
        return false;
    const Progress *progress = call->exec.progress;
    if (call->source.kind == SOURCE_KEYFRAMES)
        return FAIL(error, "%s: these are keyframes already; simulate needs a scene",
                    call->source.desc.name);
    RenderFlags flags = options->source.flags;
    if (flags.width || flags.samples || flags.has_mode || flags.has_quality)
        progress_warn(progress, WARNING_ORDINARY,
                      "--quality, --size, --samples and --mode are not stored in keyframes; "
                      "--set render.KEY=VALUE is");
    return command_save_keyframes(call, error);
}

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    LOOK_GROUP(SimulateOptions),
    SOURCE_GROUPS(SimulateOptions),
    {&FORCE_OPTIONS},
    {0},
};

const Command SIMULATE_COMMAND = {
    .name = "simulate",
    .summary = "turn a scene into keyframes",
    .usage = "SCENE [-o out/NAME.tpk]",
    .description =
        "Simulates a scene. The keyframe file holds the scene too, so it renders on its own.",
    .example = "topple simulate swarm.json -o out/swarm.tpk --set time.duration=5",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(SimulateOptions),
    .groups = GROUPS,
    .execute = execute,
};
