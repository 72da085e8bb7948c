// The `import` command: a trajectory to keyframes.
#include "cli/command.h"

typedef struct {
    GeneralOptions general;
    SourceOptions source;
} ImportOptions;

static bool execute(Call *call, void *values, Error *error) {
    ImportOptions *options = values;
    if (!command_open_source(call, &options->source, USE_STORING, error))
        return false;
    const Source *source = &call->source;
    if (source->kind != SOURCE_TRAJECTORY)
        return FAIL(
            error,
            "%s: %s; import needs a LAMMPS dump, an XYZ file, a table, or a scene that names one",
            source->desc.name,
            source->kind == SOURCE_SCENE ? "this scene has no trajectory"
                                         : "these are keyframes already");
    return command_save_keyframes(call, error);
}

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    SOURCE_GROUPS(ImportOptions),
    {&DISPLAY_OPTIONS, offsetof(ImportOptions, source)},
    {&FORCE_OPTIONS},
    {0},
};

const Command IMPORT_COMMAND = {
    .name = "import",
    .summary = "turn another program's run into keyframes",
    .usage = "FILE... [-o out/NAME.tpk]",
    .description =
        "Reads a LAMMPS dump, plain or extended XYZ, or a CSV or TSV table with at least time, "
        "id,\n"
        "x, y and z. It may be compressed, a numbered series ('run.*.dump'), or - for standard "
        "input.\n"
        "Every other command takes such a file too; info says what was understood and assumed.",
    .example = "topple import grains.dump -o grains.tpk --timestep 1e-4",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(ImportOptions),
    .groups = GROUPS,
    .execute = execute,
};
