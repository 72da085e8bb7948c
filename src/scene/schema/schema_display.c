// The keys that choose which bodies are drawn, where, and with what between them.
#include "core/model/display.h"
#include "scene/schema/schema_bonds.h"
#include "scene/schema/schema_cell.h"
#include "scene/schema/schema_macros.h"
#include "scene/schema/schema_meshes.h"
#include "scene/schema/schema_type_style.h"

// clang-format off
#define OWNER Display
static const Field DISPLAY_FIELDS[] = {
    {KEY("select", NAME, select, LOOK | LONG_TEXT, "an expression; only the bodies for which it holds are drawn")},
    {KEY("highlight", NAME, highlight, LOOK | LONG_TEXT, "an expression; the bodies for which it does not hold are faded")},
    {KEY("radius_scale", NUMBER, radius_scale, LOOK, "multiplies the drawn radius of every moving sphere"),
     RANGE(1e-3, 1e3)},
    {KEY("types", MAP, types, LOOK | SHORTHAND, "styles by type, element, group, material or name"),
     .table = &TYPE_STYLE_TABLE},
    {KEY("legend", BOOL, legend, LOOK, "whether to list the types' own colours")},
    {KEY("bonds", OPTIONAL, bonds, LOOK, "sticks between bodies"), .table = &BONDS_TABLE},
    {KEY("force_chains", OPTIONAL, force_chains, LOOK, "links whose width and colour show contact forces"),
     .table = &FORCE_CHAINS_TABLE},
    {KEY("cell", OPTIONAL, cell, LOOK, "how a periodic cell is repeated, and where bodies are put in it"),
     .table = &CELL_TABLE},
    {KEY("meshes", MAP, meshes, LOOK, "models to draw in place of bodies, by name or type; \"*\" is for all"),
     .table = &SHOWN_MESH_TABLE},
};
const FieldTable DISPLAY_TABLE = TABLE(DISPLAY_FIELDS, NULL, .radius_scale = NAN);
#undef OWNER
// clang-format on
