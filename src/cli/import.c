#include "cli/command.h"
#include "run/simulate.h"

static bool run(const Call *call, Error *error) {
    Input *input = call->input;
    if (!input->import)
        return FAIL(
            error,
            "%s: %s; import needs a LAMMPS dump, an XYZ file, a table, or a scene that names one",
            input->name,
            input->is_scene ? "this scene has no trajectory" : "these are keyframes already");
    char *path = command_output(call, ".tpk");
    bool ok = command_claim_keyframes(call, path, error) &&
              input_simulate(input, path, INFINITY, call->exec, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

const Command IMPORT_COMMAND = {
    .name = "import",
    .summary = "turn another program's run into keyframes",
    .usage = "FILE... [-o out/NAME.tpk]",
    .description =
        "Reads a LAMMPS dump, plain or extended XYZ, or a CSV or TSV table with at least time, "
        "id,\n"
        "x, y and z. It may be gzipped, a numbered series ('run.*.dump'), or - for standard "
        "input.\n"
        "Every other command takes such a file too; info says what was understood and assumed.",
    .example = "topple import grains.dump -o grains.tpk --timestep 1e-4",
    .takes = TAKES_OUTPUT | TAKES_SET,
    .reads = READS_RUN_TO_SAVE,
    .run = run,
};
