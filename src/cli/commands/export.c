// The `export` command: a run to CSV or extended XYZ.
#include "run/export.h"
#include "cli/command.h"
#include "core/base/path.h"
#include "run/source_run.h"

#include <string.h>

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    CsvTable table;
} ExportOptions;

// By the start of the header, since a later version may add columns.
static bool table_is_ours(const char *path, Error *why) {
    static const char *const starts[] = {
        "frame,time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz,radius,r,g,b,shape,",
        "frame,time,bodies,kinetic_energy,potential_energy,total_energy,energy_added,",
        "frame,time,body_a,body_b,x,y,z,nx,ny,nz,speed,",
        "frame,time,joint,type,body_a,body_b,holds,",
        "frame,time,body,volume,volume_ratio,least_volume_ratio,"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (file_guard_starts_with(path, starts[i]))
            return true;
    return FAIL(why, "it is not a table that topple exported");
}

static bool execute(Call *call, void *values, Error *error) {
    ExportOptions *options = values;
    if (!command_open_source(call, &options->source, USE_MOTION, error))
        return false;
    CsvTable table = options->table;
    Run run;
    if (call->general->output && strcmp(call->general->output, "-") == 0)
        return source_run(&call->source, &call->exec, &run, error) &&
               export_table(&run, table, NULL, &call->exec, error);
    static const char *const endings[] = {[CSV_BODIES] = ".csv",
                                          [CSV_AUDIT] = "-audit.csv",
                                          [CSV_IMPACTS] = "-impacts.csv",
                                          [CSV_JOINTS] = "-joints.csv",
                                          [CSV_SOFT] = "-soft.csv"};
    char *path = command_output(call, endings[table]);
    bool is_xyz = path_has_extension(path, ".xyz") || path_has_extension(path, ".extxyz");
    bool ok = (is_xyz || path_has_extension(path, ".csv") || path_is_stream(path) ||
               FAIL(error, "%s: this output's name must end in .csv or .xyz", path)) &&
              (!is_xyz || table == CSV_BODIES ||
               FAIL(error, "%s: XYZ holds only bodies; that table needs a .csv", path)) &&
              command_claim(call, path, table_is_ours, error) && output_file_probe(path, error) &&
              source_run(&call->source, &call->exec, &run, error) &&
              (is_xyz ? export_xyz(&run, path, &call->exec, error)
                      : export_table(&run, table, path, &call->exec, error));
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

static const Option TABLE[] = {
    {"--table", "NAME", "bodies, audit, impacts, joints or soft (bodies)", option_parse_enum,
     offsetof(ExportOptions, table), .choices = CSV_TABLE_NAMES},
};
static const OptionTable TABLE_OPTIONS = OPTION_TABLE(TABLE, NULL);

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS}, SOURCE_GROUPS(ExportOptions),
    {&TABLE_OPTIONS},  {&RUNS_OPTIONS},
    {&FORCE_OPTIONS},  {0},
};

const Command EXPORT_COMMAND = {
    .name = "export",
    .summary = "write a run as a CSV table, or as extended XYZ",
    .usage = "INPUT [-o out/NAME.csv | -o FILE.xyz | -o -]",
    .description =
        "Writes one row for each body in each keyframe: position, orientation, velocity,\n"
        "spin, size, colour and mass. \"--table audit\" has each keyframe's energy, momentum and\n"
        "deepest penetration instead, and \"--table impacts\" has a row for each impact.\n"
        "\"--table joints\" has each joint's load, and \"--table soft\" each soft body's volume.\n"
        "\"-o -\" is standard output. A name that ends in .xyz gets extended XYZ.",
    .example = "topple export swarm.json -o swarm.csv",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(ExportOptions),
    .groups = GROUPS,
    .execute = execute,
};
