#include "film/export.h"
#include "cli/command.h"

#include <string.h>

static bool run(const Call *call, Error *error) {
    CsvTable table = call->options->table;
    if (call->options->output && strcmp(call->options->output, "-") == 0)
        return export_table(call->input, table, NULL, call->studio, error);
    static const char *const endings[] = {
        [CSV_BODIES] = ".csv", [CSV_AUDIT] = "-audit.csv", [CSV_IMPACTS] = "-impacts.csv"};
    char *path = command_output(call, endings[table]);
    bool ok = command_check_extension(path, ".csv", error) &&
              export_table(call->input, table, path, call->studio, error);
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .summary = "write a run as a CSV table",
    .usage = "INPUT [-o out/NAME.csv | -o -]",
    .description =
        "Writes one row for each body in each keyframe: position, orientation, velocity,\n"
        "spin, size, colour and mass. \"--table audit\" has each keyframe's energy, momentum and\n"
        "deepest penetration instead, and \"--table impacts\" has a row for each impact.\n"
        "\"-o -\" is standard output.",
    .example = "topple export scenes/swarm.json -o swarm.csv",
    .takes = TAKES_OUTPUT | TAKES_SET | TAKES_TABLE,
    .reads = READS_MOTION,
    .run = run,
};
