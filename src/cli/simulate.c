#include "run/simulate.h"
#include "cli/command.h"

static bool run(const Call *call, Error *error) {
    const Progress *progress = call->exec->progress;
    if (!call->input->is_scene)
        return FAIL(error, "%s: these are keyframes already; simulate needs a scene",
                    call->input->name);
    RenderFlags flags = call->options->flags;
    if (flags.width || flags.samples || flags.has_mode || flags.has_quality)
        progress_warn(progress, WARNING_ORDINARY,
                      "--quality, --size, --samples and --mode are not stored in keyframes; "
                      "--set render.KEY=VALUE is");
    char *path = command_output(call, ".tpk");
    bool ok = command_claim_keyframes(call, path, error) &&
              input_simulate(call->input, path, INFINITY, call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

const Command SIMULATE_COMMAND = {
    .name = "simulate",
    .summary = "turn a scene into keyframes",
    .usage = "SCENE [-o out/NAME.tpk]",
    .description =
        "Simulates a scene. The keyframe file holds the scene too, so it renders on its own.",
    .example = "topple simulate swarm.json -o out/swarm.tpk --set time.duration=5",
    .takes = TAKES_OUTPUT | TAKES_SET | TAKES_LOOK,
    .reads = READS_RUN_TO_SAVE,
    .run = run,
};
