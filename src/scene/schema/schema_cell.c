// The keys for how a periodic cell and the bodies in it are shown.
#include "scene/schema/schema_cell.h"

#include "core/model/cell_style.h"
#include "scene/schema/schema_macros.h"

static bool check_cell(const void *value, const JsonLocation *location, Error *error) {
    const CellStyle *style = value;
    return !style->unwrap || !(style->wrap || style->boundary_atoms) ||
           FAIL_AT(location, error, "\"unwrap\" lets bodies leave the cell, so it excludes \"%s\"",
                   style->wrap ? "wrap" : "boundary_atoms");
}

// clang-format off
#define OWNER CellStyle
static const Field CELL_FIELDS[] = {
    {KEY("replicate", TRIPLE, replicate, LOOK | INTEGRAL, "how many cells are shown along each edge"),
     RANGE(1, MAX_REPLICAS_PER_EDGE)},
    {KEY("wrap", BOOL, wrap, LOOK, "whether bodies outside the cell are moved into it")},
    {KEY("unwrap", BOOL, unwrap, LOOK, "whether bodies carry on through its sides, in unbroken paths")},
    {KEY("whole_molecules", BOOL, whole_molecules, LOOK, "whether a molecule that crosses a side stays in one piece")},
    {KEY("center", NAME, center, LOOK | LONG_TEXT, "an expression; the bodies for which it holds are kept in the middle")},
    {KEY("boundary_atoms", BOOL, boundary_atoms, LOOK, "whether an atom on a face, edge or corner is drawn on the opposite ones too")},
    {KEY("boundary_margin", NUMBER, boundary_margin, LOOK, "how near to a face such an atom is, as a fraction of the cell"),
     RANGE(0, 0.49)},
    {KEY("edges", CHOICE, edges, LOOK, "which of the repeated cells overlay.bounds draws: their outline, the first, or each"),
     NAMES("outer", "unit", "all")},
    {KEY("preset", CHOICE, preset, LOOK, "an arrangement for pictures, which plots do not measure"),
     NAMES("none", "molecules", "solute", "crystal", "molecular_crystal")},
};
const FieldTable CELL_TABLE = TABLE(CELL_FIELDS, check_cell, CELL_STYLE_DEFAULTS);
#undef OWNER
// clang-format on
