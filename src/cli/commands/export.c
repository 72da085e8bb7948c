// The `export` command: a run to CSV, extended XYZ, NumPy arrays or glTF.
#include "run/export.h"
#include "cli/command.h"
#include "core/base/path.h"
#include "run/npz/export_npz.h"
#include "run/source_run.h"
#include "tools/export/gltf_export.h"

#include <string.h>

typedef struct {
    GeneralOptions general;
    SourceOptions source;
    CsvTable table;
    LightUnits light_units;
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

static bool export_gltf(Call *call, ExportOptions *options, const char *path, Error *error) {
    Run run;
    bool ok = (options->table == CSV_BODIES ||
               FAIL(error, "%s: glTF holds no tables; that one needs a .csv", path)) &&
              command_open_source(call, &options->source, USE_EXPORTING, error) &&
              command_claim(call, path, NULL, error) && output_file_probe(path, error) &&
              gltf_export_check(&call->source.desc, error) &&
              source_shown_run(&call->source, VIEW_PICTURE, &call->exec, &run, error) &&
              gltf_export(&run, options->light_units, path, &call->exec, error);
    if (ok)
        command_announce(call, path);
    return ok;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

// Whether the assignment says which bodies there are, or where.
static bool affects_tables(const char *assignment) {
    return starts_with(assignment, "display.select=") || starts_with(assignment, "display.cell");
}

static bool makes_molecules_whole(const TextList *sets) {
    for (size_t i = 0; i < sets->count; i++)
        if (starts_with(sets->items[i], "display.cell.whole_molecules"))
            return true;
    return false;
}

// A table holds the whole run, whatever its scene shows, unless this command itself says otherwise.
static bool choose_view(ExportOptions *options, RunView *view, Error *error) {
    SourceOptions *source = &options->source;
    bool is_modified = false;
    for (size_t i = 0; i < source->look_sets.count; i++)
        is_modified |= affects_tables(source->look_sets.items[i]);
    for (size_t i = 0; i < source->sets.count; i++)
        is_modified |= affects_tables(source->sets.items[i]);
    *view = is_modified ? VIEW_TABLE : VIEW_STORED;
    source->forgets_display = is_modified;
    return !is_modified || options->table == CSV_BODIES || options->table == CSV_IMPACTS ||
           FAIL(error, "--table %s is of the whole run, so bodies cannot be selected or moved",
                CSV_TABLE_NAMES[options->table]);
}

static bool has_gltf_flags(const ExportOptions *options) {
    const SourceOptions *source = &options->source;
    const RenderFlags *flags = &source->flags;
    bool has_look = false;
    for (size_t i = 0; i < source->look_sets.count; i++)
        has_look |= !affects_tables(source->look_sets.items[i]) &&
                    !(starts_with(source->look_sets.items[i], "display.bonds") &&
                      makes_molecules_whole(&source->look_sets));
    return options->light_units != LIGHT_UNITS_STANDARD || has_look || source->title ||
           source->studio || source->outlines || flags->width || flags->samples ||
           flags->has_mode || flags->has_quality;
}

static bool execute(Call *call, void *values, Error *error) {
    ExportOptions *options = values;
    if (call->general->output && path_has_extension(call->general->output, ".glb"))
        return export_gltf(call, options, call->general->output, error);
    if (has_gltf_flags(options))
        return FAIL(error, "options for the picture and --light-units need -o FILE.glb");
    bool is_npz = call->general->output && path_has_extension(call->general->output, ".npz");
    RunView view;
    if (!choose_view(options, &view, error) ||
        !command_open_source(call, &options->source, is_npz ? USE_MOTION_AND_FILES : USE_MOTION,
                             error))
        return false;
    CsvTable table = options->table;
    Run run;
    if (call->general->output && strcmp(call->general->output, "-") == 0)
        return source_shown_run(&call->source, view, &call->exec, &run, error) &&
               export_table(&run, table, NULL, &call->exec, error);
    static const char *const endings[] = {[CSV_BODIES] = ".csv",
                                          [CSV_AUDIT] = "-audit.csv",
                                          [CSV_IMPACTS] = "-impacts.csv",
                                          [CSV_JOINTS] = "-joints.csv",
                                          [CSV_SOFT] = "-soft.csv"};
    char *path = command_output(call, endings[table]);
    bool is_xyz = path_has_extension(path, ".xyz") || path_has_extension(path, ".extxyz");
    bool ok = (is_xyz || is_npz || path_has_extension(path, ".csv") || path_is_stream(path) ||
               FAIL(error, "%s: this output's name must end in .csv, .xyz, .npz or .glb", path)) &&
              (!(is_xyz || is_npz) || table == CSV_BODIES ||
               FAIL(error, "%s: %s holds only bodies; that table needs a .csv", path,
                    is_xyz ? "XYZ" : "a .npz")) &&
              command_claim(call, path, table_is_ours, error) && output_file_probe(path, error) &&
              source_shown_run(&call->source, view, &call->exec, &run, error) &&
              (is_xyz   ? export_xyz(&run, path, &call->exec, error)
               : is_npz ? export_npz(&run, path, &call->exec, error)
                        : export_table(&run, table, path, &call->exec, error));
    if (ok)
        command_announce(call, path);
    free(path);
    return ok;
}

static const char *const LIGHT_UNIT_NAMES[] = {"standard", "unitless", NULL};

static const Option TABLE[] = {
    {"--table", "NAME", "bodies, audit, impacts, joints or soft (bodies)", option_parse_enum,
     offsetof(ExportOptions, table), .choices = CSV_TABLE_NAMES},
    {"--light-units", "NAME",
     "in glTF: standard, for Blender; or unitless, for web viewers (standard)", option_parse_enum,
     offsetof(ExportOptions, light_units), .choices = LIGHT_UNIT_NAMES},
};
static const OptionTable TABLE_OPTIONS = OPTION_TABLE(TABLE, NULL);

static const OptionGroup GROUPS[] = {
    {&OUTPUT_OPTIONS},
    LOOK_GROUP(ExportOptions),
    SOURCE_GROUPS(ExportOptions),
    {&TABLE_OPTIONS},
    {&RUNS_OPTIONS},
    {&FORCE_OPTIONS},
    {0},
};

const Command EXPORT_COMMAND = {
    .name = "export",
    .summary = "write a run as a CSV table, extended XYZ, NumPy arrays or animated glTF",
    .usage = "INPUT [-o out/NAME.csv | -o FILE.xyz | -o FILE.npz | -o FILE.glb | -o -]",
    .description =
        "Writes one row for each body in each keyframe: position, orientation, velocity,\n"
        "spin, size, colour and mass. \"--table audit\" has each keyframe's energy, momentum and\n"
        "deepest penetration instead, and \"--table impacts\" has a row for each impact.\n"
        "\"--table joints\" has each joint's load, and \"--table soft\" each soft body's volume.\n"
        "\"-o -\" is standard output. A name that ends in .xyz gets extended XYZ, and .npz "
        "arrays.\n"
        "One that ends in .glb gets animated glTF, with meshes, materials, camera and lights,\n"
        "for Blender or a web page. The options for the picture apply only to that.\n"
        "A table has every body, unless this command has --select or an option for the cell.",
    .example = "topple export swarm.json -o swarm.csv",
    .inputs = INPUTS_SERIES,
    .options_size = sizeof(ExportOptions),
    .groups = GROUPS,
    .execute = execute,
};
