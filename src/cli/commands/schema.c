// The `schema` command: the JSON Schema or the table of keys, from the field tables.
#include "scene/schema/schema.h"
#include "cli/command.h"
#include "core/base/output_file.h"
#include "core/base/path.h"
#include "scene/fields/fields_describe.h"
#include "tools/batch/batch_file.h"

static bool execute(Call *call, void *values, Error *error) {
    const GeneralOptions *options = values;
    const char *kind = command_input(call) ? command_input(call) : "scene";
    const char *path = options->output ? options->output : "-";
    bool is_scene = strcmp(kind, "scene") == 0, prints = strcmp(path, "-") == 0;
    bool is_reference = path_has_extension(path, ".md");
    if (!is_scene && strcmp(kind, "batch") != 0)
        return FAIL(error, "there is no schema \"%s\"; the kinds are scene and batch", kind);
    if (!prints && !is_reference && !command_check_extension(path, ".json", error))
        return FAIL(error, "%s: this output's name must end in .json or .md", path);
    Bytes text = {0};
    (is_reference ? fields_write_reference
                  : fields_write_schema)(is_scene ? &SCENE_TABLE : &BATCH_TABLE, kind, &text);
    bool ok = prints || (file_guard_claim(path, NULL, error) &&
                         output_file_save(path, text.items, text.count, error));
    if (prints)
        fwrite(text.items, 1, text.count, stdout);
    else if (ok)
        command_announce(call, path);
    free(text.items);
    return ok;
}

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    {&FORCE_OPTIONS},
    {0},
};

const Command SCHEMA_COMMAND = {
    .name = "schema",
    .summary = "print the JSON Schema of scenes or batch files, for editors",
    .usage = "[scene|batch] [-o FILE]",
    .description =
        "An editor completes and checks the keys of a file that names the schema, as in\n"
        "{\"$schema\": \"scene.schema.json\", ...}. If the output's name ends in .md, it is a\n"
        "table of every key instead.",
    .example = "topple schema scene -o scene.schema.json",
    .inputs = INPUTS_OPTIONAL,
    .options_size = sizeof(GeneralOptions),
    .groups = GROUPS,
    .execute = execute,
};
