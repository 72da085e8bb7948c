// The flags that choose which bodies are drawn, where, and with what between them.
#include "cli/options/meshes.h"
#include "cli/options/source.h"

#include "cli/options/bonds.h"
#include "cli/options/type_styles.h"
#include "scene/schema/schema_cell.h"

static bool parse_expression(const Option *option, const char *text, void *member, Error *error) {
    source_options_add_string(member, option->key, text);
    return *text || FAIL(error, "an expression, such as \"type == 2 and speed > 3\"");
}

static bool parse_replicas(const Option *option, const char *text, void *member, Error *error) {
    long counts[3];
    bool ok = true;
    for (int edge = 0; ok && edge < 3; edge++)
        ok = (!edge || option_take_char(&text, 'x') || option_take_char(&text, 'X')) &&
             text_parse_count(&text, MAX_REPLICAS_PER_EDGE, &counts[edge]) && counts[edge] > 0;
    if (!ok || *text)
        return FAIL(error, "AxBxC, such as 2x2x1, each from 1 to %d", MAX_REPLICAS_PER_EDGE);
    ARRAY_PUSH(*(TextList *)member,
               text_format("%s=[%ld,%ld,%ld]", option->key, counts[0], counts[1], counts[2]));
    return true;
}

static bool parse_switch(const Option *option, const char *text, void *member, Error *error) {
    (void)text;
    (void)error;
    ARRAY_PUSH(*(TextList *)member, text_format("%s=true", option->key));
    return true;
}

static bool parse_factor(const Option *option, const char *text, void *member, Error *error) {
    double factor = 1;
    bool ok = option_parse_double(option, text, &factor, error);
    ARRAY_PUSH(*(TextList *)member, text_format("%s=%.17g", option->key, factor));
    return ok;
}

#define SETS offsetof(SourceOptions, look_sets)

static const Option DISPLAY[] = {
    {"--select", "EXPR", "draw and frame only the bodies for which it holds", parse_expression,
     SETS, .key = "display.select"},
    {"--highlight", "EXPR", "fade the bodies for which it does not hold", parse_expression, SETS,
     .key = "display.highlight"},
    {"--bonds", "HOW",
     "auto (by the elements' radii), a distance, a LAMMPS data file or dump local, or none",
     bonds_parse_source, SETS},
    {"--force-chains", "[off]", "draw contact forces, the simulation's or those of --bonds FILE",
     bonds_parse_force_chains, SETS, .implied = "on"},
    {"--force-column", "NAME", "the file's column of forces, or its components joined by commas",
     bonds_parse_force_column, SETS, .key = "display.force_chains.column"},
    {"--hide", "LIST", "leave out these types, elements, groups or materials",
     option_parse_hidden_types, SETS, .key = "display.types"},
    {"--type", "NAME=STYLE", "restyle one of those, as in 1=gold, O=box,red or 2=opacity:0.2",
     option_parse_type_styles, SETS, .key = "display.types"},
    {"--radius-scale", "K", "multiply the radius of every moving sphere", parse_factor, SETS,
     .min = 1e-3, .max = 1e3, .key = "display.radius_scale"},
    {"--replicate", "AxBxC", "repeat the cell so many times along its edges", parse_replicas, SETS,
     .key = "display.cell.replicate"},
    {"--boundary-atoms", NULL, "draw an atom on a face or corner of the cell on all of them",
     parse_switch, SETS, .key = "display.cell.boundary_atoms"},
    {"--wrap", NULL, "move bodies into the periodic cell", parse_switch, SETS,
     .key = "display.cell.wrap"},
    {"--unwrap", NULL, "let bodies carry on through its sides", parse_switch, SETS,
     .key = "display.cell.unwrap"},
    {"--whole-molecules", NULL, "keep a molecule that crosses a side in one piece", parse_switch,
     SETS, .key = "display.cell.whole_molecules"},
    {"--center", "EXPR", "keep these bodies in the middle of the cell", parse_expression, SETS,
     .key = "display.cell.center"},
    {"--mesh", "[NAME=]FILE",
     "draw the moving bodies, or one body or type, as this model; may be repeated",
     option_parse_mesh, SETS},
    {"--mesh-scale", "FACTOR",
     "the run's lengths for each unit of the models, as in 0.001 or NAME=0.001",
     option_parse_mesh_scale, SETS},
    {"--mesh-rotation", "R,P,Y",
     "turn them in their bodies' axes: roll, pitch and yaw, degrees; NAME= picks one",
     option_parse_mesh_rotation, SETS},
    {"--mesh-offset", "X,Y,Z", "then move them, in the same axes; NAME= picks one",
     option_parse_mesh_offset, SETS},
};
const OptionTable DISPLAY_OPTIONS = OPTION_TABLE(DISPLAY, "Options for what is shown");
