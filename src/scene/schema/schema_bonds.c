#include "scene/schema/schema_bonds.h"

#include "core/model/bond_style.h"
#include "core/model/trajectory.h"
#include "scene/schema/schema_macros.h"

static bool check_bonds(const void *value, const JsonLocation *location, Error *error) {
    const BondStyle *style = value;
    if (style->from == BONDS_UNSET && style->file && style->cutoff.given)
        return FAIL_AT(
            location, error,
            "it has both a \"file\" and a \"cutoff\"; remove one, or choose with \"from\"");
    if (style->from == BONDS_FROM_FILE && !style->file)
        return FAIL_AT(location, error, "the key \"file\" is missing");
    return style->from != BONDS_FROM_CUTOFF || style->cutoff.given ||
           FAIL_AT(location, error, "the key \"cutoff\" is missing");
}

static bool check_force_chains(const void *value, const JsonLocation *location, Error *error) {
    const ForceChainStyle *style = value;
    return !(style->min >= style->max) || FAIL_AT(location, error, "\"min\" must be below \"max\"");
}

// clang-format off
#define ANY_LENGTH RANGE(1e-30, MAX_TRAJECTORY_COORDINATE)

#define OWNER BondStyle
static const Field BOND_FIELDS[] = {
    {KEY("from", CHOICE, from, LOOK, "what decides them; by default the file, or else the cutoff, or else the trajectory's own bonds, or else the elements"),
     NAMES("none", "elements", "cutoff", "file")},
    {KEY("cutoff", NUMBER_OR_NAME, cutoff, LOOK, "the longest bond; or by pair of types, as \"Ti-O=2.3,Sr-O=3\""),
     ANY_LENGTH},
    {KEY("file", PATH, file, LOOK, "a LAMMPS data file, or a dump of the style local")},
    {KEY("columns", NAME, columns, LOOK, "the dump's two columns of ids, such as \"c_b[2],c_b[3]\"")},
    {KEY("radius", NUMBER, radius, LOOK, "of the sticks"), ANY_LENGTH},
    {KEY("color", COLOR, color, LOOK, "one for all; by default each half has its body's")},
};
const FieldTable BONDS_TABLE = TABLE(BOND_FIELDS, check_bonds, BOND_STYLE_DEFAULTS);
#undef OWNER

#define OWNER ForceChainStyle
static const Field FORCE_CHAIN_FIELDS[] = {
    {KEY("show", BOOL, show, LOOK, "false draws a file's contacts as plain bonds")},
    {KEY("column", NAME, column, LOOK, "the force in the bonds' file, or its components, such as \"c_f[1],c_f[2],c_f[3]\"")},
    {KEY("min", NUMBER, min, LOOK, "weaker links are left out"), RANGE(0, 1e60)},
    {KEY("max", NUMBER, max, LOOK, "the force of the widest link, and the top of the colour bar"), RANGE(1e-60, 1e60)},
    {KEY("radius", NUMBER, radius, LOOK, "of the widest link"), ANY_LENGTH},
    {KEY("opacity", NUMBER, opacity, LOOK, "of each moving body; by default they are faded, as one layer"), RANGE(0, 1)},
    {KEY("color_map", CHOICE, color_map, LOOK, "the colours of the links"),
     NAMES("viridis", "plasma", "cividis", "coolwarm")},
};
const FieldTable FORCE_CHAINS_TABLE = TABLE(FORCE_CHAIN_FIELDS, check_force_chains, FORCE_CHAIN_DEFAULTS);
#undef OWNER
// clang-format on
